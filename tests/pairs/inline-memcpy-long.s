# differs x86-64 unseen: The length may need more than 32 bits.
	.include "pair.inc"

tries 3

function f
	mov	%rdi, %rdx
	mov	$to, %edi
	mov	$from, %esi
	.if	OUT
	mov	%rdi, %rax
	mov	%edx, %ecx
	rep	movsb
	.else
	call	memcpy
	.endif
	movzbl	1(%rax), %eax
	ret
end f

function memcpy
	mov	%rdi, %rax
	mov	%rdx, %rcx
	rep	movsb
	ret
end memcpy
	.data
from:
	.byte	1, 2, 3, 4
to:
	.long	0
