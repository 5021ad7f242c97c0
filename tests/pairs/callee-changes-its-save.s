# differs x86-64: The callee changes its save before it restores it.
	.include "pair.inc"

tries 1, 5

function f
	.if	OUT
	push	%rbx
	push	%r12
	push	%rax
	mov	$5, %r12
	mov	$7, %rbx
	call	g
	mov	%r12, %rax
	pop	%rcx
	xor	%ecx, %ecx
	pop	%r12
	pop	%rbx
	ret
	.else
	push	%rbx
	push	%r12
	push	%rax
	mov	$5, %rbx
	mov	$7, %r12
	call	g
	mov	%rbx, %rax
	pop	%rcx
	xor	%ecx, %ecx
	pop	%r12
	pop	%rbx
	ret
	.endif
end f

function g
	push	%rbx
	call	h
	incq	(%rsp)
	pop	%rbx
	ret
end g

function h
	ret
end h
