# same x86-64: A call that does not return there is followed by a jump to the end of the cold part.
	.include "pair.inc"

tries 0
	.macro	body one, other
	.cfi_startproc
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
	.cfi_endproc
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
