# differs riscv64: An AUIPC has moved, and its load has kept its offset.
	.include "pair.inc"

tries 0, 1

function f
	.option	norvc
	.if	OUT
	nop
	.endif
1:
	auipc	a1, 0
	lw	a0, 16(a1)
	ret
	.org	f + 16
	.word	3
	.word	8
end f
