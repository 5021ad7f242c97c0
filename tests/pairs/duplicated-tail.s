# same x86-64: The output copies a tail, and propagates a constant into the copy.
	.include "pair.inc"

tries 0, 1

function f
	mov	$3, %eax
	mov	$4, %ecx
	test	%edi, %edi
	jz	1f
	mov	$9, %ecx
	.if	OUT
	add	$9, %eax
	ret
	.endif
1:
	add	%ecx, %eax
	ret
end f
