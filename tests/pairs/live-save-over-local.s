# differs x86-64: The function takes more stack, and reads a save that it has not popped.
	.include "pair.inc"

tries 0

function f
	.if	OUT
	push	%r12
	.else
	push	%rbx
	.endif
	sub	$16, %rsp
	mov	%rsp, place
	mov	16(%rsp), %rax
	add	$16, %rsp
	.if	OUT
	pop	%r12
	.else
	pop	%rbx
	.endif
	ret
end f
	.data
place:
	.quad	0
