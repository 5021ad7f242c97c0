# differs x86-64: Two loads have changed places, and many more follow them.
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
	mov	$zeros, %edx
	.rept	40
	add	(%rdx), %eax
	.endr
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
zeros:
	.long	0
