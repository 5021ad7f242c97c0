# differs riscv64: A load no longer extends the sign.
	.include "pair.inc"

tries -1

function f
	addi	sp, sp, -16
	sd	a0, 0(sp)
	.if	OUT
	lwu	a0, 0(sp)
	.else
	lw	a0, 0(sp)
	.endif
	addi	sp, sp, 16
	srli	a0, a0, 60
	ret
end f
