# differs riscv64: The sources of a difference are exchanged.
	.include "pair.inc"

tries 0, 1

function f
	li	a1, 7
	.if	OUT
	sub	a0, a0, a1
	.else
	sub	a0, a1, a0
	.endif
	ret
end f
