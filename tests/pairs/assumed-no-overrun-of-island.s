# assumed aarch64: A callee reads past the island that it is given.
	.include "pair.inc"

tries 1, 5

function f
	adr	x0, 1f
	b	k
1:
	.word	5
	nop
	.word	5+OUT
end f

function k
	ldr	w0, [x0, #8]
	ret
end k
