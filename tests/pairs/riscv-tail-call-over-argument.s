# differs riscv64: A long tail call overwrites t1, which its callee reads.
	.include "pair.inc"

tries 0

function f
	li	t1, 3
	.if	OUT
	tail	g
	.else
	j	g
	.endif
end f

function g
	add	a0, a0, t1
	ret
end g
