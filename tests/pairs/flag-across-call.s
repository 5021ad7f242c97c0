# differs x86-64: The callee reads the carry after a call that leaves it alone.
	.include "pair.inc"

tries 1, 5

function f
	.if	OUT
	clc
	.else
	stc
	.endif
	call	g
	cmp	%eax, %eax
	ret
end f

function g
	call	h
	setc	%al
	movzbl	%al, %eax
	ret
end g

function h
	ret
end h
