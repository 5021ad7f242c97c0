# differs x86-64: Another function jumps into a cold part, to code that its parent does not reach.
	.include "pair.inc"

tries 1, 5

function f
	jmp	g.cold+6
end f

function g
	.if	OUT
	nop
	.endif
	jmp	g.cold
end g
	.text
	.type	g.cold, @function
g.cold:
	mov	$1, %eax
	ret
	mov	$2+OUT, %eax
	ret
end g.cold
