# same aarch64: The output reaches a block through a stub.
	.include "pair.inc"

tries 0, 1

function f
	mov	x16, #5
	.if	OUT
	cbz	x0, 2f
	.else
	cbz	x0, 1f
	.endif
	mov	x0, #7
	ret
1:
	mov	x0, #3
	ret
	.if	OUT
2:
	adrp	x16, 1b
	add	x16, x16, :lo12:1b
	br	x16
	.endif
end f
