# same x86-64: The displacement alone would lead from a local to the save of an inlined function.
	.include "pair.inc"

tries 1, 2
	.macro	body
	push	%rbx
	mov	(%rdi), %rbx
	lea	(%rbx,%rbx,2), %rax
	pop	%rbx
	.endm

function f
	push	%rdi
	mov	%rsp, %rdx
	mov	$16, %ecx
	add	place, %rcx
	lea	-16(%rdx,%rcx), %rdi
	.if	OUT
	body
	.else
	call	g
	.endif
	pop	%rdi
	ret
end f

function g
	body
	ret
end g
	.data
place:
	.quad	0
