# differs x86-64: The output does not save a register that the callee of its callee changes.
	.include "pair.inc"

tries 0

function f
	.if	!OUT
	push	%rbx
	.endif
	call	g
	.if	!OUT
	pop	%rbx
	.endif
	ret
end f

function g
	call	h
	ret
end g

function h
	xor	%ebx, %ebx
	xor	%eax, %eax
	ret
end h
