# differs x86-64: The callee's callee reads an argument in the stack.
	.include "pair.inc"

tries 1, 5

function f
	.if	OUT
	push	$7
	.else
	push	$5
	.endif
	call	g
	pop	%rcx
	xor	%ecx, %ecx
	ret
end f

function g
	call	h
	ret
end g

function h
	mov	16(%rsp), %rax
	ret
end h
