# differs x86-64: A jump to the end of a cold part runs the fragment that starts there.
	.include "pair.inc"

tries 1

function f
	test	%edi, %edi
	js	f.cold
	.if	OUT
	mov	$3, %eax
	ret
	.else
	jmp	g.cold
	.endif
end f
	.type	f.cold, @function
f.cold:	ret
	.size	f.cold, 1
	.type	g.cold, @function
g.cold:	mov	$7, %eax
	ret
	.size	g.cold, . - g.cold
