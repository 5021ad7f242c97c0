# same x86-64: A pointer leads to a save that has stayed, in a frame into which a function is inlined.
	.include "pair.inc"

tries 1, 2
	.macro	body
	push	%rbx
	mov	(%rdi), %rbx
	lea	(%rbx,%rbx,2), %rax
	pop	%rbx
	.endm

function f
	push	%r12
	mov	%rsp, place
	mov	place, %rdi
	.if	OUT
	body
	.else
	call	g
	.endif
	pop	%r12
	ret
end f

function g
	body
	ret
end g
	.data
place:
	.quad	0
