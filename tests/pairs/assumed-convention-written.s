# assumed x86-64: The function reads an argument that it stored, after an unknown callee has changed it.
	.include "pair.inc"

tries 1, 5

function f
	movq	$g, place
	sub	$24, %rsp
	movq	$5, 8(%rsp)
	call	*place
	.if	OUT
	mov	$5, %eax
	.else
	mov	8(%rsp), %rax
	.endif
	add	$24, %rsp
	ret
end f

function g
	incq	16(%rsp)
	ret
end g
	.data
place:
	.quad	0, 0, 0
