# differs riscv64: The upper part of a constant looks like a page, and differs.
	.include "pair.inc"

tries 0, 1

function f
	.if	OUT
	lui	a0, 0x11
	.else
	lui	a0, 0x10
	.endif
	srli	a0, a0, 12
	ret
end f
