# differs x86-64: A guard changes the flags, and the callee reads them.
	.include "pair.inc"

tries g

function f
	stc
	.if	OUT
	cmp	$g, %rdi
	jne	1f
	jmp	g
	.endif
1:
	jmp	*%rdi
end f

function g
	mov	$0, %eax
	setc	%al
	ret
end g
