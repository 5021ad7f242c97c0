# same x86-64: The output drops a store that nothing reads, and takes a load from a register.
	.include "pair.inc"

tries 1, 2

function f
	.if	!OUT
	mov	%rdi, -8(%rsp)
	mov	-8(%rsp), %rax
	.else
	mov	%rdi, %rax
	.endif
	ret
end f
