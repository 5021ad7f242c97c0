# differs x86-64: The output drops the reload of a word of 16 bits that has changed since.
	.include "pair.inc"

tries 0x1234, 0x55aa01

function f
	mov	%edi, %eax
	xor	$5, %ax
	mov	%ax, -2(%rsp)
	inc	%ax
	.if	!OUT
	mov	-2(%rsp), %ax
	.endif
	movzwl	%ax, %eax
	ret
end f
