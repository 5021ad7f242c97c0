# assumed x86-64: The callee reads past a local, into a saved register.
	.include "pair.inc"

tries 0
	.macro	body one, other
	push	\one
	push	\other
	push	$0
	mov	%rsp, %rdi
	call	g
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
	mov	8(%rdi), %rax
	ret
end g
