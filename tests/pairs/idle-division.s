# differs x86-64: The output has a division whose result is not used.
	.include "pair.inc"

tries 0

function f
	.if	OUT
	div	%rdi
	.endif
	xor	%eax, %eax
	xor	%edx, %edx
	ret
end f
