# differs x86-64: The callee returns past the `ret` that follows its call, to code that was dropped.
	.include "pair.inc"

tries 0

function f
	mov	$1, %eax
	call	g
	ret
	.if	!OUT
	mov	$2, %eax
	.endif
	ret
end f

function g
	incq	(%rsp)
	ret
end g
