# differs x86-64: The callee is not memcpy.
	.include "pair.inc"

tries 3

function f
	mov	%edi, %edx
	mov	$to, %edi
	mov	$from, %esi
	.if	OUT
	mov	%rdi, %rax
	mov	%edx, %ecx
	rep	movsb
	.else
	call	copy
	.endif
	movzbl	1(%rax), %eax
	ret
end f

function copy
	mov	%rdi, %rax
	mov	%rdx, %rcx
	inc	%rsi
	rep	movsb
	ret
end copy
	.data
from:
	.byte	1, 2, 3, 4
to:
	.long	0
