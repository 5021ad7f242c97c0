# differs x86-64: The callee takes an argument in a register that is usually saved.
	.include "pair.inc"

tries 5
	.macro	body one, other
	push	\one
	push	\other
	mov	%rdi, \one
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
	jmp	h
end g

function h
	mov	%r12, %rax
	ret
end h
