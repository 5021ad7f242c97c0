# differs x86-64: The move is made on the other path.
	.include "pair.inc"

tries 1, 5

function f
	mov	$7, %eax
	cmp	$3, %rdi
	.if	OUT
	cmovl	%edi, %eax
	.else
	jl	1f
	mov	%edi, %eax
1:
	.endif
	ret
end f
