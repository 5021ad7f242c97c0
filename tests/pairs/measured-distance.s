# same x86-64: The function takes a label from a table, and jumps by its distance from another.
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
	.quad	.Lone, .Ltwo
