# differs x86-64: The callee's callee drops a return address, and so returns for it.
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
	call	h
	ud2
end g

function h
	pop	%rax
	ret
end h
