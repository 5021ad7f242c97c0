# same x86-64: A flag is kept in the low byte of a saved register, whose rest is never used.
	.include "pair.inc"

tries 0, 1
	.macro	body one, other
	push	\one
	push	\other
	test	%edi, %edi
	jz	1f
	.ifc	\one, %rbx
	mov	$3, %bl
	.else
	mov	$3, %r12b
	.endif
1:
	jnz	2f
	mov	$0, \one
2:
	.ifc	\one, %rbx
	movzbl	%bl, %eax
	.else
	movzbl	%r12b, %eax
	.endif
	pop	\other
	pop	\one
	ret
	.endm

function f
	.if	OUT
	body	%rbx, %r12
	.else
	body	%r12, %rbx
	.endif
end f
