# assumed x86-64: A callee with unwind rules pops what looks like padding into its result.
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
	.cfi_startproc
	push	%rbx
	push	%rbx
	pop	%rax
	pop	%rbx
	ret
	.cfi_endproc
end g
