# differs aarch64: A division has no use but the exception that it accrues.
	.include "pair.inc"

tries 1, 5

function f
	msr	fpsr, xzr
	fmov	d0, #1.0
	fmov	d1, xzr
	.if	!OUT
	fdiv	d2, d0, d1
	.endif
	ldr	d2, [sp]
	mrs	x0, fpsr
	ret
end f
