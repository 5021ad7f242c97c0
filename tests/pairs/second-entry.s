# differs x86-64: The code that differs is reached by a second symbol.
	.include "pair.inc"

function main
	jmp	inner
end main

function f
	xor	%eax, %eax
	ret
	.type	inner, @function
inner:
	mov	$1+OUT, %eax
	ret
end f
