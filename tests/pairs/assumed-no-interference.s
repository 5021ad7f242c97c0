# assumed x86-64: A word changes between two loads of it that follow each other.
	.include "pair.inc"
	.include "interleave.inc"

function f
	.if	OUT
	mov	word, %ecx
	mov	word, %eax
	.else
	mov	word, %eax
	mov	word, %ecx
	.endif
	sub	%ecx, %eax
	ret
end f

function handler
	incl	word
	ret
end handler
	.data
word:
	.long	0
