# assumed x86-64: The function asks which of two others comes first.
	.include "pair.inc"

tries 0

function f
	lea	g(%rip), %rcx
	lea	h(%rip), %rdx
	xor	%eax, %eax
	cmp	%rcx, %rdx
	seta	%al
	ret
end f
	.macro	define_g
function g
	xor	%eax, %eax
	ret
end g
	.endm
	.if	OUT
	xor	%eax, %eax	# The old copy.
	ret
	.balign	256, 0x90
	.else
	define_g
	.endif

function h
	ret
end h
	.if	OUT
	define_g
	.endif
