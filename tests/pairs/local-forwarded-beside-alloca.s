# same x86-64: Only the stack pointer is handed out, so no pointer leads to the local.
	.include "pair.inc"

tries 16, 32

function f
	push	%rbp
	mov	%rsp, %rbp
	sub	$16, %rsp
	sub	%rdi, %rsp
	mov	%rsp, pointer
	mov	%rdi, -8(%rbp)
	.if	OUT
	mov	%rdi, %rax
	.else
	mov	-8(%rbp), %rax
	.endif
	leave
	ret
end f
	.data
pointer:
	.quad	0
