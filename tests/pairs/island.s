# differs aarch64: The data among the code differs.
	.include "pair.inc"

tries 0

function f
	adr	x1, 1f
	ldr	w0, [x1, x0]
	ret
1:
	.word	1+OUT
end f
