# differs x86-64: The dropped store is read by what the callee jumps to.
	.include "pair.inc"

tries 3

function f
	sub	$8, %rsp
	movq	$1, (%rsp)
	.if	!OUT
	mov	%rdi, (%rsp)
	.endif
	call	g
	add	$8, %rsp
	ret
end f

function g
	jmp	h
end g

function h
	mov	8(%rsp), %rax
	ret
end h
