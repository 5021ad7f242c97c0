# assumed x86-64: A callee's callee follows the saved frame pointers to a local.
	.include "pair.inc"

tries 1, 5

function f
	push	%rbp
	mov	%rsp, %rbp
	.if	OUT
	push	$7
	.else
	push	$5
	.endif
	call	g
	leave
	ret
end f

function g
	push	%rbp
	mov	%rsp, %rbp
	call	h
	pop	%rbp
	ret
end g

function h
	mov	(%rbp), %rax
	mov	-8(%rax), %rax
	ret
end h
