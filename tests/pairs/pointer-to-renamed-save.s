# differs x86-64: A pointer leads to a save of another register, in a frame into which a function is inlined.
	.include "pair.inc"

tries 1, 2
	.macro	body
	push	%rbx
	mov	(%rdi), %rbx
	lea	(%rbx,%rbx,2), %rax
	pop	%rbx
	.endm

function f
	.if	OUT
	.set	kept, %r13
	.else
	.set	kept, %r12
	.endif
	push	kept
	mov	%rsp, place
	mov	place, %rdi
	.if	OUT
	body
	.else
	call	g
	.endif
	pop	kept
	ret
end f

function g
	body
	ret
end g
	.data
place:
	.quad	0
