# differs x86-64: An unknown callee writes its argument, which the output takes for unchanged.
	.include "pair.inc"

tries 1, 5

function f
	movq	$g, place
	push	$5
	call	*place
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
	incq	8(%rsp)
	ret
end g
	.data
place:
	.quad	0, 0, 0
