# same x86-64: The saved registers are pushed after the stack was realigned.
	.include "pair.inc"

tries 1, 5
	.macro	body one, other
	push	%rbp
	mov	%rsp, %rbp
	and	$-64, %rsp
	push	\one
	push	\other
	mov	%rdi, \one
	call	g
	add	\one, %rax
	pop	\other
	pop	\one
	leave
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
	mov	$1, %eax
	ret
end g

function h
	mov	$2, %eax
	ret
end h
