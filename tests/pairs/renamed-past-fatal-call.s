# same x86-64: Only the path after a call that does not return there reads a register that it has not set.
	.include "pair.inc"

tries 1, 5
	.macro	body one, other
	push	\one
	push	\other
	push	%rax
	test	%edi, %edi
	js	1f
	mov	%rdi, \one
	jmp	2f
1:
	call	g
2:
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
