# differs x86-64: The guard leads to another case.
	.include "pair.inc"

tries 0, 1

function f
	.if	OUT
	cmp	$1, %rdi
	je	.Lone
	.endif
	jmp	*table(,%rdi,8)
.Lone:
	mov	$1, %eax
	ret
.Ltwo:
	mov	$2, %eax
	ret
end f
	.section	.rodata
	.balign	8
table:
	.quad	.Lone, .Ltwo
