# differs x86-64: A call returns to a jump to the end of the cold part, which the output lacks.
	.include "pair.inc"

tries 1

function f
	.cfi_startproc
	push	%rbx
	test	%edi, %edi
	jz	f.cold
	call	g
	.if	OUT
	pop	%rbx
	mov	$3, %eax
	ret
	.else
	jmp	h.cold
	.endif
	.cfi_endproc
end f
	.type	f.cold, @function
f.cold:	pop	%rbx
	xor	%eax, %eax
	ret
	.size	f.cold, . - f.cold
	.type	h.cold, @function
h.cold:	pop	%rbx
	mov	$7, %eax
	ret
	.size	h.cold, . - h.cold

function g
	test	%edi, %edi
	jns	1f
	call	_start
1:
	ret
end g
