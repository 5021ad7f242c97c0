# differs x86-64: The output drops the store of an argument for an unknown callee.
	.include "pair.inc"

tries g

function f
	sub	$8, %rsp
	movq	$1, (%rsp)
	.if	!OUT
	mov	%rdi, (%rsp)
	.endif
	call	*%rdi
	add	$8, %rsp
	ret
end f

function g
	mov	8(%rsp), %rax
	ret
end g
