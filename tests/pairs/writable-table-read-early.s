# differs riscv64: The output reads an entry of such a table before it is written.
	.include "pair.inc"

tries 0

function f
	lla	a1, table
	lw	a2, 4(a1)
	.if	OUT
	lw	a0, 0(a1)
	sw	a2, 0(a1)
	.else
	sw	a2, 0(a1)
	lw	a0, 0(a1)
	.endif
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
