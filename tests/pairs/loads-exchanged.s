# differs x86-64: Two loads have changed places, and what they read changes between them.
	.include "pair.inc"
	.include "interleave.inc"

function f
	.if	OUT
	mov	second, %ecx
	mov	first, %eax
	.else
	mov	first, %eax
	mov	second, %ecx
	.endif
	sub	%ecx, %eax
	ret
end f

function handler
	incl	first
	incl	second
	ret
end handler
	.data
first:
	.long	0
second:
	.long	0
