# differs x86-64: The copy has the other path's constant.
	.include "pair.inc"

tries 0, 1

function f
	mov	$3, %eax
	mov	$4, %ecx
	test	%edi, %edi
	jz	1f
	mov	$9, %ecx
	.if	OUT
	add	$4, %eax
	ret
	.endif
1:
	add	%ecx, %eax
	ret
end f
