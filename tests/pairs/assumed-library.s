# assumed x86-64: A function named memcpy does more than copy.
	.include "pair.inc"

tries 1, 5

function f
	lea	place, %rdi
	lea	place+8, %rsi
	mov	$8, %edx
	.if	OUT
	mov	%edx, %ecx
	mov	%rdi, %rax
	rep	movsb
	.else
	call	memcpy
	.endif
	mov	place+16, %rax
	xor	%ecx, %ecx
	xor	%esi, %esi
	xor	%edi, %edi
	xor	%edx, %edx
	ret
end f

function memcpy
	incq	place+16
	mov	%edx, %ecx
	mov	%rdi, %rax
	rep	movsb
	ret
end memcpy
	.data
place:
	.quad	0, 0, 0
