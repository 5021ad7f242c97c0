# assumed x86-64: The function returns the target of its own jump.
	.include "pair.inc"

tries 0

function f
	xor	%eax, %eax
	.if	OUT
	cmp	$0, %rdi
	je	.Lone
	.endif
	mov	table(,%rdi,8), %rax
	jmp	*%rax
.Lone:
	ret
end f
	.section	.rodata
	.balign	8
table:
	.quad	.Lone
