# differs aarch64: The callee reads the stub's register.
	.include "pair.inc"

tries 0

function f
	mov	x9, x30
	mov	x16, #5
	.if	OUT
	bl	1f
	.else
	bl	g
	.endif
	mov	x30, x9
	ret
	.if	OUT
1:
	adrp	x16, g
	add	x16, x16, :lo12:g
	br	x16
	.endif
end f

function g
	mov	x0, x16
	ret
end g
