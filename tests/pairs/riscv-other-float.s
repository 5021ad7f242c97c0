# differs riscv64: A sum takes another floating register.
	.include "pair.inc"

tries 5

function f
	fcvt.d.l	fa0, a0
	fadd.d	fa1, fa0, fa0
	.if	OUT
	fadd.d	fa0, fa0, fa0
	.else
	fadd.d	fa0, fa0, fa1
	.endif
	fcvt.l.d	a0, fa0
	ret
end f
