# same x86-64: A jump table leads into a cold part that is named after an alias of its function.
	.include "pair.inc"

tries 0, 1

function f
	.type	alias, @function
alias:	jmp	*table(,%rdi,8)
.Lone:
	.if	OUT
	nop
	.endif
	mov	$1, %eax
	ret
end f

	.type	alias.cold, @function
alias.cold:
	ud2
.Ltwo:	mov	$7, %eax
	ret
	.size	alias.cold, . - alias.cold

	.section .rodata
	.balign	8
table:
	.quad	.Ltwo, .Lone
