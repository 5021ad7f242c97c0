# assumed x86-64: The function sets a byte of a saved register, and returns all of it.
	.include "pair.inc"

tries 0
	.macro	body whole, byte
	push	\whole
	mov	%dil, \byte
	mov	\whole, %rax
	shr	$8, %rax
	pop	\whole
	ret
	.endm

function f
	push	%rbx
	mov	$0x500, %ebx
	call	g
	pop	%rbx
	ret
end f

function g
	.if	OUT
	body	%r12, %r12b
	.else
	body	%rbx, %bl
	.endif
end g
