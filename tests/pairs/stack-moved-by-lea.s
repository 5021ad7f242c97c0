# same x86-64: The output moves the stack pointer without setting the flags.
	.include "pair.inc"

tries 1

function f
	.if	OUT
	lea	-8(%rsp), %rsp
	.else
	sub	$8, %rsp
	.endif
	call	g
	.if	OUT
	lea	8(%rsp), %rsp
	.else
	add	$8, %rsp
	.endif
	ret
end f

function g
	mov	$1, %eax
	ret
end g

function h
	mov	$2, %eax
	ret
end h
