# same riscv64: A jump table lies in data that can be written, and its labels have moved.
	.include "pair.inc"

tries 0

function f
	lla	a1, table
	lw	a2, 4(a1)
	sw	a2, 0(a1)
	lw	a0, 0(a1)
	add	a0, a0, a1
	jr	a0
	.if	!OUT
	nop
	.endif
.Lone:
	li	a0, 1
	ret
.Ltwo:
	li	a0, 2
	ret
end f

	.data
	.balign	4
table:
	.word	.Lone - table, .Ltwo - table
