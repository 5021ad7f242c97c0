# differs x86-64: The output takes a slot for whole, though a byte of it was overwritten.
	.include "pair.inc"

tries 0x100

function f
	mov	%rdi, -8(%rsp)
	movb	$2, -7(%rsp)
	.if	OUT
	mov	%rdi, %rax
	.else
	mov	-8(%rsp), %rax
	.endif
	shr	$8, %rax
	ret
end f
