# same x86-64: The labels go through memory, and the output has the blocks in another order.
	.include "pair.inc"

tries 0, 1

function f
	lea	.Lone(%rip), %rax
	mov	%rax, places
	lea	.Ltwo(%rip), %rax
	mov	%rax, places+8
	jmp	*places(,%rdi,8)
	.if	OUT
.Ltwo:
	mov	$2, %eax
	ret
	.endif
.Lone:
	mov	$1, %eax
	ret
	.if	!OUT
.Ltwo:
	mov	$2, %eax
	ret
	.endif
end f
	.bss
places:
	.skip	16
