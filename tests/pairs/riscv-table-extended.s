# same riscv64: The cases of a jump table have moved, whose entry is extended twice, as at -O0.
	.include "pair.inc"

tries 0, 1

function f
	lla	a1, table
	slli	a0, a0, 2
	add	a0, a0, a1
	lw	a0, 0(a0)
	sext.w	a0, a0
	add	a0, a0, a1
	jr	a0
	.if	OUT
	nop
	.endif
.Lzero:
	li	a0, 4
	ret
.Lone:
	li	a0, 9
	ret
end f

	.section	.rodata
	.balign	4
table:
	.word	.Lzero - table, .Lone - table
