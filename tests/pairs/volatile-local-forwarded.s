# differs x86-64: The output does not reload a local that a signal handler reaches by a pointer.
	.include "pair.inc"
	.include "interleave.inc"

function f
	lea	-8(%rsp), %rax
	mov	%rax, pointer
	movl	$1, -8(%rsp)
	.if	OUT
	mov	$1, %eax
	.else
	mov	-8(%rsp), %eax
	.endif
	movq	$0, pointer
	ret
end f

function handler
	mov	pointer, %rax
	test	%rax, %rax
	jz	1f
	movl	$2, (%rax)
1:
	ret
end handler
	.data
pointer:
	.quad	0
