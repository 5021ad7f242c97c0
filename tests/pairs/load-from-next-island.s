# differs aarch64: An offset from one island leads into another.
	.include "pair.inc"

tries 1, 5

function f
	adr	x1, 1f
	ldur	w0, [x1, #-8]
	ret
	.word	5+OUT
	nop
1:
	.word	5
end f
