# differs x86-64: The same as outside-label-shifted, where the label is a number to the linker.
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
	mov	$f+12, %eax
	mov	%rsi, %rsp
	jmp	*%rax
end nested
