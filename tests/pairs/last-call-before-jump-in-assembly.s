# differs x86-64: In code without unwind rules, a call returns to a jump that leads to the fragment after the cold part.
	.include "pair.inc"

tries 1
	.macro	body one, other
	push	\one
	push	\other
	mov	$7, \one
	test	%edi, %edi
	jz	1f
	call	g
	jmp	h.cold
1:
	pop	\other
	pop	\one
	jmp	f.cold
	.endm

function f
	.if	OUT
	body	%r12, %rbx
	.else
	body	%rbx, %r12
	.endif
end f
	.type	f.cold, @function
f.cold:	xor	%eax, %eax
	ret
	.size	f.cold, . - f.cold
	.type	h.cold, @function
h.cold:	mov	%ebx, %edi
	mov	$60, %eax
	syscall
	hlt
	.size	h.cold, . - h.cold

function g
	test	%edi, %edi
	jns	1f
	call	_start
1:
	ret
end g
