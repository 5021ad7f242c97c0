# same x86-64: An inlined function saves a register, in a frame that a pointer leads into.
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
	mov	%rsp, %rdi
	mov	%rdi, place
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
