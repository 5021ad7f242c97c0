# differs x86-64: A path with no call reads the caller's value, which is another register's in the output.
	.include "pair.inc"

tries 0, 5
	.macro	body one, other
	push	\one
	push	\other
	push	%rax
	test	%edi, %edi
	jz	1f
	mov	%rdi, \one
	call	g
1:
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
