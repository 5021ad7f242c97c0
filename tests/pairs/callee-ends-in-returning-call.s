# differs x86-64: The callee ends in a call of a leaf that returns, and runs on.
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
	.cfi_startproc
	call	h
	.cfi_endproc
end g

function k
	ret
end k

function h
	ret
end h
