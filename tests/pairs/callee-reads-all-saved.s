# differs x86-64: The callee reads every saved register, and is no setjmp.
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
	mov	%rbx, %rax
	mov	%rbp, place
	mov	%r12, place
	mov	%r13, place
	mov	%r14, place
	mov	%r15, place
	ret
end g
	.data
place:
	.quad	0, 0, 0
