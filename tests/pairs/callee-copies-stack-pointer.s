# differs x86-64: The callee reads an argument through a copy of the stack pointer.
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
	push	%rbx
	mov	%rsp, %rax
	mov	16(%rax), %rax
	pop	%rbx
	ret
end g
