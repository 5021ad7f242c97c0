# differs x86-64: The output does not reload a slot that the callee changes.
	.include "pair.inc"

tries 0

function f
	push	$1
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
	movq	$2, 8(%rsp)
	ret
end g
