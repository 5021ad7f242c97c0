# same riscv64: An AUIPC has moved, and its load names the same word.
	.include "pair.inc"

tries 0, 1

function f
	.if	OUT
	nop
	nop
	.else
	addi	a0, a0, 0
	.endif
1:
	auipc	a1, %pcrel_hi(first)
	slli	a0, a0, 1
	lw	a1, %pcrel_lo(1b)(a1)
	add	a0, a0, a1
	ret
end f

	.data
first:
	.word	3
second:
	.word	8
