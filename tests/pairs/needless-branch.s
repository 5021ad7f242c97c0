# same x86-64: The output drops a branch whose arms lead to one place.
	.include "pair.inc"

tries 0, 1

function f
	test	%edi, %edi
	.if	!OUT
	jz	1f
	nop
	.endif
1:
	mov	%edi, %eax
	ret
end f
