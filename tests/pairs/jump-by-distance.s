# differs aarch64: A jump goes by a distance, and the output has dropped a no-op on the way.
	.include "pair.inc"

tries 1

function f
	adr	x1, 1f
	add	x1, x1, x0, lsl #2
	br	x1
1:
	.if	!OUT
	nop
	.endif
	add	x0, x0, #4
	add	x0, x0, #8
	ret
end f
