# differs x86-64: The same as measured-distance, with the entries of the table exchanged.
	.include "pair.inc"

tries 0

function f
	mov	table(, %rdi, 8), %rax
	lea	.Lbase(%rip), %rcx
	sub	%rcx, %rax
	mov	%ax, -8(%rsp)
	movswq	-8(%rsp), %rax
	add	%rcx, %rax
	jmp	*%rax
.Lbase:
	xor	%eax, %eax
	ret
.Lone:
	mov	$1, %eax
	ret
.Ltwo:
	mov	$2, %eax
	ret
	.if	OUT
	int3
	.endif
end f

	.section .rodata
	.balign	8
table:
	.if	OUT
	.quad	.Ltwo, .Lone
	.else
	.quad	.Lone, .Ltwo
	.endif
