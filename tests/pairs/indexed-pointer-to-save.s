# differs x86-64: An index is added to a pointer to a save that differs.
	.include "pair.inc"

tries 0

function f
	.if	OUT
	push	%r12
	.else
	push	%rbx
	.endif
	mov	%rsp, %rdx
	lea	-16(%rdx,%rdi), %rax
	mov	16(%rax), %rax
	.if	OUT
	pop	%r12
	.else
	pop	%rbx
	.endif
	ret
end f
