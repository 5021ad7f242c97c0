# differs x86-64: The output jumps to the other of two labels whose addresses it took.
	.include "pair.inc"

tries 0

function f
	lea	.Lone(%rip), %rax
	lea	.Ltwo(%rip), %rcx
	.if	OUT
	jmp	*%rcx
	.else
	jmp	*%rax
	.endif
.Lone:
	mov	$1, %eax
	ret
.Ltwo:
	mov	$2, %eax
	ret
end f
