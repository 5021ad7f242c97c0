# differs x86-64: The output drops the reload of a byte that has changed since.
	.include "pair.inc"

tries 0x1234, 0x55aa01

function f
	mov	%edi, %eax
	xor	$5, %al
	mov	%al, -1(%rsp)
	inc	%al
	.if	!OUT
	mov	-1(%rsp), %al
	.endif
	movzbl	%al, %eax
	ret
end f
