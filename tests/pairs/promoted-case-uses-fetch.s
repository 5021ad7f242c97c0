# differs x86-64: The case reads the register that the skipped load sets.
	.include "pair.inc"

tries 0

function f
	xor	%ecx, %ecx
	.if	OUT
	cmp	$0, %rdi
	je	.Lone
	.endif
	mov	table(,%rdi,8), %rcx
	jmp	*%rcx
.Lone:
	xor	%eax, %eax
	test	%rcx, %rcx
	setz	%al
	ret
end f
	.section	.rodata
	.balign	8
table:
	.quad	.Lone
