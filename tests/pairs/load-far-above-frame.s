# differs x86-64: The output adds a load far above its frame.
	.include "pair.inc"

tries 1, 5

function f
	.if	OUT
	mov	0x100000(%rsp), %rcx
	.endif
	xor	%ecx, %ecx
	xor	%eax, %eax
	ret
end f
