# differs x86-64: A conditional move loads even when it does not move.
	.include "pair.inc"

tries 0

function f
	mov	$7, %eax
	cmp	$3, %rdi
	.if	OUT
	cmovge	(%rdi), %rax
	.else
	jl	1f
	mov	(%rdi), %rax
1:
	.endif
	ret
end f
