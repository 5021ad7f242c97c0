# same x86-64: The output drops notrack, and every target has a landing.
	.include "pair.inc"

tries 0

function f
	.if	OUT
	jmp	*table(,%rdi,8)
	.else
	notrack	jmp *table(,%rdi,8)
	.endif
.Lone:
	endbr64
	mov	$1, %eax
	ret
end f
	.section	.rodata
	.balign	8
table:
	.quad	.Lone
