# differs riscv64: A call of millicode links through ra.
	.include "pair.inc"

tries 0, 1

function f
	li	t0, 0
	.if	OUT
	jal	save
	.else
	jal	t0, save
	.endif
	jal	g
	ld	ra, 8(sp)
	addi	sp, sp, 16
	ret
end f

function g
	addi	a0, a0, 5
	ret
end g

function save
	addi	sp, sp, -16
	sd	ra, 8(sp)
	jr	t0
end save
