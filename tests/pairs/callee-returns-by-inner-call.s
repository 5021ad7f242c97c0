# differs x86-64: The callee returns from a label that it calls.
	.include "pair.inc"

tries 1, 5

function f
	push	%rax
	call	g
	pop	%rcx
	mov	$1, %eax
	.if	OUT
	inc	%eax
	.endif
	ret
end f

function g
	call	1f
	ud2
1:
	pop	%rax
	ret
end g
