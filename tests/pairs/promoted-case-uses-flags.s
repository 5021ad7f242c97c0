# differs x86-64: The case reads the flags that the guard has changed.
	.include "pair.inc"

tries 0

function f
	mov	$0, %eax
	stc
	.if	OUT
	cmp	$0, %rdi
	je	.Lone
	.endif
	jmp	*table(,%rdi,8)
.Lone:
	setc	%al
	ret
end f
	.section	.rodata
	.balign	8
table:
	.quad	.Lone
