# assumed x86-64: A compiled function that saves one register lets its callee change another.
	.include "pair.inc"

tries 0

function f
	.if	OUT
	lea	-8(%rsp), %rsp
	.else
	push	%r12
	.endif
	call	g
	.if	OUT
	lea	8(%rsp), %rsp
	.else
	pop	%r12
	.endif
	ret
end f

function g
	call	h
	ret
end g

function h
	.cfi_startproc
	push	%rbx
	call	i
	pop	%rbx
	ret
	.cfi_endproc
end h

function i
	xor	%r12d, %r12d
	xor	%eax, %eax
	ret
end i
