# assumed x86-64: The callee reads rdx after a call of a large function that leaves it alone.
	.include "pair.inc"

tries 1, 5

function f
	.if	OUT
	mov	$7, %edx
	.else
	mov	$5, %edx
	.endif
	call	g
	xor	%edx, %edx
	ret
end f

function g
	call	h
	mov	%rdx, %rax
	ret
end g

function h
	.skip	600, 0x90
	ret
end h, 1024
