# differs x86-64: The function returns a distance between labels, which has changed.
	.include "pair.inc"

tries 0

function f
	lea	.Lone(%rip), %rcx
	lea	.Ltwo(%rip), %rax
	sub	%rcx, %rax
.Lone:
	.if	OUT
	nop
	.endif
.Ltwo:
	ret
end f
