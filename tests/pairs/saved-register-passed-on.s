# differs x86-64: A callee reads a register of the caller's caller, and the output has put another there.
	.include "pair.inc"

tries 1

function f
	push	%rbx
	push	%r12
	push	%rax
	.if	OUT
	mov	%r12, %rbx
	.endif
	call	g
	add	$8, %rsp
	pop	%r12
	pop	%rbx
	ret
end f

function g
	mov	%rbx, %rax
	ret
end g
