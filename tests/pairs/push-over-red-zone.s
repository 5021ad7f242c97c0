# differs x86-64: The output pushes onto a local in the red zone.
	.include "pair.inc"

tries 1

function f
	mov	%rdi, -8(%rsp)
	.if	OUT
	push	%rbx
	pop	%rbx
	.endif
	mov	-8(%rsp), %rax
	ret
end f
