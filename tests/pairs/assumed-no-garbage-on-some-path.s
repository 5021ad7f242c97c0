# assumed x86-64: The callee reads a register that it has saved, and set on another path only.
	.include "pair.inc"

tries 1, 5

function f
	.if	OUT
	push	%rbx
	push	%r12
	push	%rax
	mov	$5, %r12
	mov	$7, %rbx
	call	g
	pop	%rcx
	xor	%ecx, %ecx
	pop	%r12
	pop	%rbx
	ret
	.else
	push	%rbx
	push	%r12
	push	%rax
	mov	$5, %rbx
	mov	$7, %r12
	call	g
	pop	%rcx
	xor	%ecx, %ecx
	pop	%r12
	pop	%rbx
	ret
	.endif
end f

function g
	push	%rbx
	cmp	$9, %edi
	jne	1f
	xor	%ebx, %ebx
1:
	mov	%rbx, %rax
	pop	%rbx
	ret
end g
