# same riscv64: A call of millicode is long, and still links through t0.
	.include "pair.inc"

tries 0, 1

function f
	.if	OUT
	call	t0, save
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
