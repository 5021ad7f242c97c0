# differs x86-64: The callee's only return is the last byte of another instruction.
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
	jmp	1f+1
1:
	.byte	0x0f, 0xc3
end g
