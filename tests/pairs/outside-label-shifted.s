# differs x86-64: A function that stayed goes to a label of another, which has dropped a no-op before it.
	.include "pair.inc"

tries 3

function f
	push	%rbx
	mov	%rsp, %rsi
	call	nested
	.if	!OUT
	nopl	(%rax)
	.endif
	add	$1, %edi
	add	$2, %edi
	mov	%edi, %eax
	pop	%rbx
	ret
end f

function nested
	lea	f+12(%rip), %rax
	mov	%rsi, %rsp
	jmp	*%rax
end nested
