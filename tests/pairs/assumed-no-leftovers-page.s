# assumed aarch64: The function returns half an address.
	.include "pair.inc"

tries 0

function f
	mov	x9, x30
	bl	g
	lsr	x0, x0, #12
	ret	x9
end f

function g
	adrp	x0, h
	add	x1, x0, :lo12:h
	ret
end g
	.if	OUT
	ret	// The old copy.
	.skip	4092
	.endif

function h
	ret
end h, (8192-OUT*4096)
