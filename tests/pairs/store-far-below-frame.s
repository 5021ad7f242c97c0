# differs x86-64: The output takes far more stack, and stores there.
	.include "pair.inc"

tries 1, 5

function f
	.if	OUT
	sub	$0x100000, %rsp
	movq	$0, (%rsp)
	add	$0x100000, %rsp
	.endif
	xor	%eax, %eax
	ret
end f
