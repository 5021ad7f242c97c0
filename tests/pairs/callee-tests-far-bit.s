# differs x86-64: The callee tests a bit far past its operand, in an argument.
	.include "pair.inc"

tries 1, 5

function f
	.if	OUT
	push	$7
	.else
	push	$5
	.endif
	mov	$65, %edi
	xor	%eax, %eax
	call	g
	pop	%rcx
	xor	%ecx, %ecx
	ret
end f

function g
	bt	%rdi, (%rsp)
	setc	%al
	ret
end g
