# same riscv64: The output is compressed, with its sources exchanged and its branch inverted.
	.include "pair.inc"

tries 0, 1

function f
	.if	OUT
	mv	a1, a0
	bnez	a0, 1f
	li	a0, 9
	ret
1:
	add	a0, a0, a1
	ret
	.else
	.option	norvc
	addi	a1, a0, 0
	beq	zero, a0, 1f
	add	a0, a1, a0
	ret
1:
	li	a0, 9
	ret
	.endif
end f
