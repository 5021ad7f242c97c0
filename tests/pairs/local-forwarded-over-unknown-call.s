# same x86-64: A local is no argument, so an unknown callee leaves it alone.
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
	ret
end g
	.data
place:
	.quad	0, 0, 0
