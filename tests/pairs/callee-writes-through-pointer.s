# differs x86-64: The callee writes its argument through a pointer.
	.include "pair.inc"

tries 1, 5

function f
	push	$5
	call	g
	.if	OUT
	mov	$5, %eax
	.else
	mov	(%rsp), %rax
	.endif
	pop	%rcx
	xor	%ecx, %ecx
	ret
end f

function g
	lea	8(%rsp), %rax
	incq	(%rax)
	ret
end g
