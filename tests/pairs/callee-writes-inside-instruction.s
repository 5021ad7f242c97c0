# differs x86-64: The callee changes a register by the bytes inside another instruction.
	.include "pair.inc"

tries 1, 5

function f
	.if	OUT
	mov	$5, %ecx
	call	g
	mov	$5, %eax
	.else
	mov	$5, %ecx
	call	g
	mov	%ecx, %eax
	.endif
	ret
end f

function g
	jmp	1f+1
1:
	.byte	0xb8, 0xff, 0xc1, 0x90, 0xc3
	ret
end g
