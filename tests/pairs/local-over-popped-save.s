# same x86-64: A local that a pointer leads to takes the place of a save that differed.
	.include "pair.inc"

tries 1, 2

function f
	.if	OUT
	push	%r12
	mov	%rdi, %r12
	mov	%r12, place
	pop	%r12
	.else
	push	%rbx
	mov	%rdi, %rbx
	mov	%rbx, place
	pop	%rbx
	.endif
	sub	$24, %rsp
	lea	8(%rsp), %rdi
	call	fill
	mov	16(%rsp), %rax
	add	$24, %rsp
	ret
end f

function fill
	movq	$5, (%rdi)
	movq	$7, 8(%rdi)
	ret
end fill
	.data
place:
	.quad	0
