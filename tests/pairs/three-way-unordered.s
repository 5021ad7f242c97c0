# differs x86-64: A comparison with a NaN is both equal and below.
	.include "pair.inc"

tries -1

function f
	movq	%rdi, %xmm0
	ucomisd	%xmm0, %xmm0
	.if	OUT
	jb	2f
	je	1f
	.else
	je	1f
	jb	2f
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
