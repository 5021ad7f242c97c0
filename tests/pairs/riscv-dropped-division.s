# differs riscv64: A division has no use but the exception that it accrues.
	.include "pair.inc"

tries 1, 5

function f
	fsflags	zero
	fcvt.d.w	fa1, zero
	li	a1, 1
	fcvt.d.w	fa0, a1
	.if	!OUT
	fdiv.d	fa2, fa0, fa1
	.endif
	fmv.d	fa2, fa0
	frflags	a0
	ret
end f
