# differs x86-64: Every path reads the caller's value after a call, which is another register's in the output.
	.include "pair.inc"

tries 0, 5
	.macro	body one, other
	push	\one
	push	\other
	push	%rax
	call	g
	mov	\one, %rax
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
	test	%edi, %edi
	jns	1f
	call	_start
1:
	ret
end g
