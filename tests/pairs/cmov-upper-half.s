# differs x86-64: A conditional move of 32 bits clears the upper half even when it does not move.
	.include "pair.inc"

tries 1

function f
	mov	$-1, %rax
	cmp	$3, %rdi
	.if	OUT
	cmovge	%edi, %eax
	.else
	jl	1f
	mov	%edi, %eax
1:
	.endif
	shr	$60, %rax
	ret
end f
