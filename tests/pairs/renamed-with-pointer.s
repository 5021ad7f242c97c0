# same x86-64: The output exchanges two saved registers in a frame that a pointer leads into.
	.include "pair.inc"

tries 1, 5
	.macro	body one, other
	push	\one
	push	\other
	push	%rdi
	mov	%rdi, \one
	mov	%rsp, %rdi
	call	g
	lea	(%rax,\one,2), %rax
	pop	%rdi
	pop	\other
	pop	\one
	ret
	.endm

function f
	.if	OUT
	body	%rbx, %r12
	.else
	body	%r12, %rbx
	.endif
end f

function g
	mov	(%rdi), %rax
	ret
end g
