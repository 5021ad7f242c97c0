# same x86-64: The output tests for the likely entry of a table.
	.include "pair.inc"

tries 0, 1

function f
	.if	OUT
	cmp	$1, %rdi
	je	.Ltwo
	.endif
	mov	table(,%rdi,8), %rcx
	jmp	*%rcx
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
