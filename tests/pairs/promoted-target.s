# same x86-64: The output tests for the likely target in a table.
	.include "pair.inc"

tries 0, 1

function f
	mov	table(,%rdi,8), %rcx
	.if	OUT
	cmp	$.Ltwo, %rcx
	je	.Ltwo
	.endif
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
