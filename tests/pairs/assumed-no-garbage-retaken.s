# assumed x86-64: The function takes stack again, and reads the save that it had popped there.
	.include "pair.inc"

tries 0

function f
	.if	OUT
	push	%r12
	mov	%rdi, place
	pop	%r12
	.else
	push	%rbx
	mov	%rdi, place
	pop	%rbx
	.endif
	sub	$24, %rsp
	mov	%rsp, place
	mov	16(%rsp), %rax
	add	$24, %rsp
	ret
end f
	.data
place:
	.quad	0
