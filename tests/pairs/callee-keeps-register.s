# same x86-64: The output does not reload a register that the callee leaves alone.
	.include "pair.inc"

tries 4

function f
	push	%rdi
	call	g
	.if	!OUT
	mov	(%rsp), %rdi
	.endif
	add	%rdi, %rax
	lea	8(%rsp), %rsp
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
