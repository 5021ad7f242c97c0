# differs x86-64: A function whose caller does not align the stack now needs that.
	.include "pair.inc"

tries 1, 5

function f
	call	g
	xor	%eax, %eax
	ret
end f

function g
	.if	OUT
	movaps	%xmm0, -24(%rsp)
	.else
	nop
	.endif
	ret
end g
