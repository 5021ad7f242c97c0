# same aarch64: The output inlines a leaf, and so leaves the link register alone.
	.include "pair.inc"

tries 1, 2

function f
	stp	x29, x30, [sp, #-16]!
	.if	OUT
	add	x0, x0, #3
	.else
	bl	g
	.endif
	ldp	x29, x30, [sp], #16
	ret
end f

function g
	add	x0, x0, #3
	ret
end g
