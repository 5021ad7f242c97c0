# differs x86-64: An entry of a table is called, and is another in its moved copy.
	.include "pair.inc"

tries 1, 5

function f
	cmp	$9, %edi
	je	.La
	cmp	$8, %edi
	je	.Lb
	xor	%edi, %edi
	.if	OUT
	call	*moved(,%rdi,8)
	.else
	call	*table(,%rdi,8)
	.endif
	ret
.La:
	mov	$1, %eax
	ret
.Lb:
	mov	$2, %eax
	ret
end f
	.section	.rodata
	.balign	8
table:
	.quad	.La
moved:
	.quad	.Lb
