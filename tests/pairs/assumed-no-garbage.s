# assumed x86-64: The function reads what an inlined call left below the stack pointer.
	.include "pair.inc"

tries 0

function f
	.if	!OUT
	call	g
	.endif
	mov	-8(%rsp), %rax
	ret
end f

function g
	ret
end g
