# differs x86-64: A table also holds a function, whose argument differs.
	.include "pair.inc"

tries 1, 5

function f
	shr	$2, %edi
	mov	$1+OUT, %esi
	jmp	*table(,%rdi,8)
.La:
	xor	%esi, %esi
	xor	%eax, %eax
	ret
end f
	.section	.rodata
	.balign	8
table:
	.quad	.La, g

function g
	mov	%esi, %eax
	ret
end g
