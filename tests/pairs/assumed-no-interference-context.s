# assumed x86-64: A signal handler reads a register of the code that it has interrupted.
	.include "pair.inc"
	.include "interleave.inc"

	.macro	body reg
	push	%rbx
	push	%r12
	mov	$7, \reg
	mov	seen, %eax
	pop	%r12
	pop	%rbx
	ret
	.endm

function f
	.if	OUT
	body	%r12d
	.else
	body	%ebx
	.endif
end f

function handler
	mov	128(%rdx), %eax	# The context's rbx
	mov	%eax, seen
	ret
end handler
	.data
seen:
	.long	0
