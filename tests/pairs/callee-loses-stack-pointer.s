# differs x86-64: The callee reads an argument after it has moved its stack by a register.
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
	xor	%eax, %eax
	sub	%rax, %rsp
	mov	8(%rsp), %rax
	ret
end g
