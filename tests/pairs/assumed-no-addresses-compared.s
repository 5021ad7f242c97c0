# assumed x86-64: The function compares two labels whose code does the same.
	.include "pair.inc"

tries 1, 5

function f
	lea	.La(%rip), %rcx
	.if	OUT
	lea	.Lb(%rip), %rdx
	.else
	lea	.La(%rip), %rdx
	.endif
	xor	%eax, %eax
	cmp	%rcx, %rdx
	sete	%al
	mov	$0, %ecx
	mov	$0, %edx
.La:
	nop
.Lb:
	ret
end f
