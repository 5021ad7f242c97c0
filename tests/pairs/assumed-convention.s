# assumed x86-64: An unknown callee takes an argument in a saved register.
	.include "pair.inc"

tries g
	.macro	body one, other
	push	\one
	push	\other
	mov	$5, \one
	call	*%rdi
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
	mov	%r12, %rax
	ret
end g
