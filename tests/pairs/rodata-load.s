# same x86-64: The output has a constant of read-only data as an immediate.
	.include "pair.inc"

tries 1, 7

function f
	mov	%edi, %eax
	.if	OUT
	add	$7, %eax
	cmp	$7, %edi
	.else
	add	seven, %eax
	cmp	seven, %edi
	.endif
	setz	%al
	ret
end f
	.section	.rodata
seven:
	.long	7
