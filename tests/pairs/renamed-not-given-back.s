# differs x86-64: The output returns with the value of one saved register in another.
	.include "pair.inc"

tries 1

function f
	push	%rbx
	push	%r12
	mov	$0, %r12b
	pop	%r12
	.if	OUT
	push	%r12
	mov	%r12, %rbx
	pop	%r12
	.endif
	lea	8(%rsp), %rsp
	xor	%eax, %eax
	ret
end f
