# same aarch64: Only barriers against speculation follow an indirect tail call.
	.include "pair.inc"

tries 0

function f
	adrp	x1, target
	ldr	x1, [x1, :lo12:target]
	.if	OUT
	nop
	.endif
	br	x1
	dsb	sy
	isb
end f

function g
	ret
end g
	.data
target:
	.quad	g
