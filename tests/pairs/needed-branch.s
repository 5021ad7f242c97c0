# differs x86-64: The output drops a branch whose arms differ.
	.include "pair.inc"

tries 0, 1

function f
	mov	%edi, %eax
	test	%edi, %edi
	.if	!OUT
	jz	1f
	.endif
	lea	2(%rax), %eax
1:
	ret
end f
