# differs x86-64: A table goes on after a word that is no address, and a register differs there.
	.include "pair.inc"

tries 1, 5

function f
	cmp	$9, %edi
	mov	$0, %ebx
	je	.Lb
	shr	$1, %edi
	mov	$1+OUT, %ebx
	jmp	*table(,%rdi,8)
.La:
	xor	%ebx, %ebx
.Lb:
	mov	%ebx, %eax
	mov	$9, %ebx
	ret
end f
	.section	.rodata
	.balign	8
table:
	.quad	.La, 77, .Lb
