# differs aarch64: A reload of half a vector clears the other half.
	.include "pair.inc"

tries 0

function f
	movi	v0.16b, #1
	str	d0, [sp, #-16]!
	.if	!OUT
	ldr	d0, [sp]
	.endif
	add	sp, sp, #16
	umov	w0, v0.b[15]
	ret
end f
