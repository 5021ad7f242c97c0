# assumed x86-64: An unknown callee takes an argument from where its caller has saved a register.
	.include "pair.inc"

tries g

function f
	.if	OUT
	push	%r12
	call	*%rdi
	pop	%r12
	.else
	push	%rbx
	call	*%rdi
	pop	%rbx
	.endif
	ret
end f

function g
	mov	8(%rsp), %rax
	ret
end g
