# differs x86-64: The same as volatile-local-forwarded, in a frame that has a frame pointer.
	.include "pair.inc"
	.include "interleave.inc"

function f
	push	%rbp
	mov	%rsp, %rbp
	lea	-8(%rbp), %rax
	mov	%rax, pointer
	movl	$1, -8(%rbp)
	.if	OUT
	mov	$1, %eax
	.else
	mov	-8(%rbp), %eax
	.endif
	movq	$0, pointer
	leave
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
