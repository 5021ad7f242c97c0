# differs x86-64: The output drops the reload of a byte into the other half of its register.
	.include "pair.inc"

tries 0x1234, 0x55aa01

function f
	mov	%edi, %eax
	xor	$5, %al
	mov	%al, -1(%rsp)
	.if	!OUT
	mov	-1(%rsp), %ah
	.endif
	shr	$8, %eax
	ret
end f
