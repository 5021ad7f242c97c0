# assumed x86-64: The low bits of a function's address are taken for a tag.
	.include "pair.inc"

tries 0

function f
	lea	g(%rip), %rax
	and	$7, %eax
	ret
end f
	.if	OUT
	ret	# The old copy.
	nop
	.endif

function g
	ret
end g, 0
