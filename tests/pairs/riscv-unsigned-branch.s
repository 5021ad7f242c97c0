# differs riscv64: A signed branch becomes unsigned.
	.include "pair.inc"

tries -1

function f
	li	a1, 1
	.if	OUT
	bltu	a0, a1, 1f
	.else
	blt	a0, a1, 1f
	.endif
	li	a0, 3
	ret
1:
	li	a0, 4
	ret
end f
