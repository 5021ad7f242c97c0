# differs riscv64: Millicode saves another return address.
	.include "pair.inc"

tries 0, 1

function f
	.if	OUT
	li	ra, 0
	.else
	nop
	.endif
	jal	t0, save
	ld	ra, 8(sp)
	addi	sp, sp, 16
	ret
end f

function save
	addi	sp, sp, -16
	sd	ra, 8(sp)
	jr	t0
end save
