# differs x86-64: The callee reads a saved register through a pointer.
	.include "pair.inc"

tries 0
	.macro	body one, other
	push	\one
	push	\other
	mov	%rsp, %rdi
	call	g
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
