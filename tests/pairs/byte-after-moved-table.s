# differs x86-64: A byte is read through the address of a table that has moved.
	.include "pair.inc"

tries 1, 5

function f
	.if	OUT
	lea	moved(%rip), %rcx
	.else
	lea	table(%rip), %rcx
	.endif
	movzbl	8(%rcx), %eax
	xor	%ecx, %ecx
.La:
	ret
end f
	.section	.rodata
	.balign	8
table:
	.quad	.La, 5, .La
moved:
	.quad	.La, 6, .La
