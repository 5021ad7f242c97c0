# differs x86-64: The thunk looks for its target in the stack at another depth.
	.include "pair.inc"

tries g

function f
	push	%rdi
	push	$h
	.if	OUT
	call	thunk
	.else
	call	*8(%rsp)
	.endif
	lea	16(%rsp), %rsp
	ret
end f

function g
	mov	$1, %eax
	ret
end g

function h
	mov	$2, %eax
	ret
end h
	.if	OUT
	.section	.bolt.text, "ax", @progbits
	.type	thunk, @function
thunk:
	call	2f
1:
	pause
	lfence
	jmp	1b
2:
	push	%r11
	mov	24(%rsp), %r11
	mov	%r11, 8(%rsp)
	pop	%r11
	ret
	.size	thunk, . - thunk
	.endif
