# same x86-64: A word of 16 bits is taken from its register, and not reloaded.
	.include "pair.inc"

tries 0x1234, 0x55aa01

function f
	mov	%edi, %eax
	xor	$5, %ax
	mov	%ax, -2(%rsp)
	.if	OUT
	mov	%ax, %dx
	.else
	mov	-2(%rsp), %ax
	mov	-2(%rsp), %dx
	.endif
	add	%dx, %ax
	movzwl	%ax, %eax
	ret
end f
