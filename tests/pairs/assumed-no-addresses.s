# assumed x86-64: The callee computes with its return address.
	.include "pair.inc"

tries 0

function f
	.if	OUT
	nop
	.endif
	call	g
	ret
end f

function g
	mov	(%rsp), %rax
	ret
end g
