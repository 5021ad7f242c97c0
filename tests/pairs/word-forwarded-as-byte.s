# differs x86-64: The output reloads only the low byte of a word of 16 bits.
	.include "pair.inc"

tries 0x1234, 0x55aa01

function f
	mov	%di, %ax
	mov	%ax, -2(%rsp)
	not	%ax
	.if	OUT
	mov	-2(%rsp), %al
	.else
	mov	-2(%rsp), %ax
	.endif
	movzbl	%ah, %eax
	ret
end f
