# differs x86-64: A byte is set in a register whose rest is left over.
	.include "pair.inc"

tries 0

function f
	.if	OUT
	cmp	$0, %rdi
	je	.Lone
	.endif
	mov	table(,%rdi,8), %rax
	jmp	*%rax
.Lone:
	mov	$1+OUT, %al
	ret
end f
	.section	.rodata
	.balign	8
table:
	.quad	.Lone
