# assumed x86-64: A function that stayed jumps to another's cold part.
	.include "pair.inc"

tries 1, 5

function f
	mov	$3, %ecx
	jmp	g.cold
end f

function g
	mov	$1, %ecx
	.if	OUT
	nop
	.endif
	jmp	g.cold
end g
	.text
	.type	g.cold, @function
g.cold:
	.if	OUT
	mov	$1, %eax
	.else
	mov	%ecx, %eax
	.endif
	ret
end g.cold
