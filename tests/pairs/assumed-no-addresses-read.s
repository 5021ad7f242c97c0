# assumed x86-64: The function reads a byte of its own code through a pointer.
	.include "pair.inc"

tries f

function f
	.if	OUT
	nop
	.endif
	movzbl	(%rdi), %eax
	ret
end f
