# assumed riscv64: The caller keeps a value in t1, which a long tail call uses.
	.include "pair.inc"

tries 1, 5

function f
	addi	sp, sp, -32
	sd	ra, 24(sp)
	li	t1, 5
	jal	k
	mv	a0, t1
	ld	ra, 24(sp)
	addi	sp, sp, 32
	ret
end f

function k
	.if	OUT
	tail	l
	.else
	j	l
	.endif
end k

function l
	ret
end l
