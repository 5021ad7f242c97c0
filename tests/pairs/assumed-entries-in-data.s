# assumed x86-64: No relocation shows that a word points inside a function.
	.include "pair.inc"

tries 1, 5

function f
	mov	$1, %eax
	jmp	*p
end f

function g
	.if	OUT
	nop
	nop
	inc	%eax
	inc	%eax
	.else
	inc	%eax
	inc	%eax
	.endif
	ret
end g
	.data
	.balign	8
p:
	.quad	g+2
