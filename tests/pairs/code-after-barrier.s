# differs aarch64: An indirect jump leads past the barriers after it, to code that differs.
	.include "pair.inc"

tries 0

function f
	adrp	x1, target
	ldr	x1, [x1, :lo12:target]
	add	x1, x1, #24
	br	x1
	dsb	sy
	isb
	mov	x0, #1+OUT
	ret
end f

	.data
target:
	.quad	f
