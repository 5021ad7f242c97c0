# differs x86-64: A number before a jump table is read from before its moved copy.
	.include "pair.inc"

tries 1, 5

function f
	xor	%edi, %edi
	.if	OUT
	lea	moved(%rip), %rcx
	.else
	lea	table(%rip), %rcx
	.endif
	mov	-8(%rcx), %rax
	jmp	*(%rcx,%rdi,8)
.La:
	mov	$0, %ecx
	ret
end f
	.section	.rodata
	.balign	8
	.quad	5
table:
	.quad	.La, 6
moved:
	.quad	.La
