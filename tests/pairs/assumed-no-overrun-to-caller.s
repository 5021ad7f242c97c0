# assumed x86-64: A callee with unwind rules reaches its argument through a pointer to its own frame.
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
	.cfi_startproc
	push	%rbx
	mov	%rsp, %rax
	mov	16(%rax), %rax
	pop	%rbx
	ret
	.cfi_endproc
end g
