# differs x86-64: The function also stores the caller's value in a structure, and it is another register's in the output.
	.include "pair.inc"

tries 1
	.macro	body one, other
	push	\one
	push	\other
	sub	$8, %rsp
	mov	\one, (%rsp)
	mov	%rsp, %rdi
	call	g
	add	$8, %rsp
	pop	\other
	pop	\one
	ret
	.endm

function f
	.if	OUT
	body	%r12, %rbx
	.else
	body	%rbx, %r12
	.endif
end f

function g
	mov	(%rdi), %rax
	ret
end g
