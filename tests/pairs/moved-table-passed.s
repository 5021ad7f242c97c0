# differs x86-64: A callee gets the address of a table that has moved, and reads past it.
	.include "pair.inc"

tries 1, 5

function f
	.if	OUT
	lea	moved(%rip), %rdi
	.else
	lea	table(%rip), %rdi
	.endif
	call	g
	xor	%edi, %edi
.La:
	ret
end f
	.section	.rodata
	.balign	8
table:
	.quad	.La, 5, .La
moved:
	.quad	.La, 6, .La

function g
	mov	8(%rdi), %rax
	ret
end g
