# differs x86-64: The output takes writable data for a constant.
	.include "pair.inc"

function main
	movl	$1, seven
	jmp	f
end main

function f
	.if	OUT
	mov	$7, %eax
	.else
	mov	seven, %eax
	.endif
	ret
end f
	.data
seven:
	.long	7
