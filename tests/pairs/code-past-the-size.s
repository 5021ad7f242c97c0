# differs aarch64: A function runs on into code with no name, which differs.
	.include "pair.inc"

tries 0, 1

function f
	add	x0, x0, #1
	.if	OUT
	nop
	.endif
end f, 0
	.if	OUT
	add	x0, x0, #2
	.else
	add	x0, x0, #3
	.endif
	ret
	.org	f + 256
