# differs x86-64: The callee jumps, with a frame, to code that changes a register.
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
	push	%rax
	movq	$h, place
	jmp	*place
end g

function h
	mov	$1, %ecx
	pop	%rax
	ret
end h
	.data
place:
	.quad	0, 0, 0
