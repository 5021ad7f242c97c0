# differs x86-64: The function adds to its caller's value, which is another register's in the output.
	.include "pair.inc"

tries 1
	.macro	body one, other
	push	\one
	push	\other
	add	%rdi, \one
	mov	\one, %rax
	mov	$0, %bl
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
