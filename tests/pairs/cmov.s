# same x86-64: The output moves on a condition where the input branches over a move.
	.include "pair.inc"

tries 1, 5

function f
	mov	$7, %eax
	cmp	$3, %rdi
	.if	OUT
	cmovge	%edi, %eax
	.else
	jl	1f
	mov	%edi, %eax
1:
	.endif
	ret
end f
