# differs x86-64: A promoted call may load its target later, but no other word.
	.include "pair.inc"
	.include "interleave.inc"

function f
	.if	OUT
	mov	second, %esi
	mov	first, %edi
	cmpq	$g, target
	je	g
	.else
	mov	first, %edi
	mov	second, %esi
	.endif
	jmp	*target
end f

function g
	mov	%edi, %eax
	sub	%esi, %eax
	ret
end g

function handler
	incl	first
	incl	second
	ret
end handler
	.data
target:
	.quad	g
first:
	.long	0
second:
	.long	0
