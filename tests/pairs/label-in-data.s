# differs x86-64: Only a word of data leads to the code that differs.
	.include "pair.inc"

function main
	jmp	*place
end main

function f
	xor	%eax, %eax
	ret
.Lone:
	mov	$1+OUT, %eax
	ret
end f
	.data
	.balign	8
place:
	.quad	.Lone
