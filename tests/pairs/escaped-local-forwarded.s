# differs x86-64: The output does not reload a local whose address the callee has.
	.include "pair.inc"

tries 0

function f
	push	$1
	mov	%rsp, %rdi
	call	g
	.if	OUT
	mov	$1, %eax
	.else
	mov	(%rsp), %rax
	.endif
	lea	8(%rsp), %rsp
	ret
end f

function g
	movq	$2, (%rdi)
	ret
end g
