# same x86-64: A byte is taken from its register, and not reloaded.
	.include "pair.inc"

tries 0x1234, 0x55aa01

function f
	mov	%edi, %eax
	xor	$5, %al
	mov	%al, -1(%rsp)
	.if	OUT
	mov	%al, %dl
	.else
	mov	-1(%rsp), %al
	mov	-1(%rsp), %dl
	.endif
	add	%dl, %al
	movzbl	%al, %eax
	ret
end f
