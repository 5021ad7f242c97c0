# differs x86-64: The functions that two twins go on to are said to share a twin, and are not alike.
	.include "pair.inc"

# Symbols are listed in the order of their first mention.
	.irp	name, own, left, right
	.if	OUT
	.type	\name\().icf.0, @function
	.ifc	\name, own
	.set	\name\().icf.0, twin
	.else
	.set	\name\().icf.0, kept
	.endif
	.endif
	.type	\name, @function
	.endr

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
	inc	%edi
	jmp	right
end twin

own:
	inc	%edi
	jmp	left
end own

function kept
	lea	1(%rdi), %eax
	ret
end kept

left:
	lea	1(%rdi), %eax
	ret
end left

right:
	lea	2(%rdi), %eax
	ret
end right
