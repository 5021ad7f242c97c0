# same riscv64: A call and a tail call that the linker relaxed are long again.
	.include "pair.inc"

tries 0, 1

function f
	addi	sp, sp, -16
	sd	ra, 8(sp)
	.if	OUT
	call	g
	.else
	jal	g
	.endif
	ld	ra, 8(sp)
	addi	sp, sp, 16
	.if	OUT
	tail	g
	.else
	j	g
	.endif
end f

function g
	addi	a0, a0, 5
	ret
end g
