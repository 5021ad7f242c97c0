# assumed x86-64: An index runs past its table, into the next one.
	.include "pair.inc"

tries 1

function f
	mov	$1+OUT, %ecx
	cmp	$9, %edi
	ja	1f
	jmp	*table(,%rdi,8)
1:
	mov	$3, %ecx
	jmp	*next(,%rdi,8)
.Lone:
	xor	%ecx, %ecx
	xor	%eax, %eax
	ret
.Ltwo:
	mov	%ecx, %eax
	ret
end f
	.section	.rodata
	.balign	8
table:
	.quad	.Lone
next:
	.quad	.Ltwo
