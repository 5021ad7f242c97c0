# same x86-64: The output asks its two questions about a comparison in the other order.
	.include "pair.inc"

tries 1, 5, 9

function f
	cmp	$5, %edi
	.if	OUT
	jl	2f
	je	1f
	.else
	je	1f
	jl	2f
	.endif
	mov	$3, %eax
	ret
1:
	mov	$1, %eax
	ret
2:
	mov	$2, %eax
	ret
end f
