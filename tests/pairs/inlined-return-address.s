# differs x86-64: The output inlines a function that reads its return address.
	.include "pair.inc"

tries 0

function f
	.if	OUT
	mov	(%rsp), %rax
	.else
	call	g
	.endif
	ret
end f

function g
	mov	(%rsp), %rax
	ret
end g
