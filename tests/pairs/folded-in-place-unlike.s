# differs x86-64: A symbol calls a function the twin of another, and it is not.
	.include "pair.inc"

# Symbols are listed in the order of their first mention.
	.if	OUT
	.type	own.icf.0, @function
	.set	own.icf.0, twin
	.endif
	.type	own, @function

tries 3

function f
	push	%rcx
	.if	OUT
	call	twin
	.else
	call	own
	.endif
	pop	%rcx
	ret
end f

function twin
	lea	2(%rdi), %eax
	ret
end twin

own:
	lea	1(%rdi), %eax
	ret
end own
