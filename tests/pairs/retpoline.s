# same x86-64: The output calls through a thunk.
	.include "pair.inc"

tries g, h

function f
	push	%rdi
	.if	OUT
	mov	(%rsp), %r11
	call	thunk
	.else
	call	*(%rsp)
	.endif
	pop	%rcx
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
	mov	%r11, (%rsp)
	ret
	.size	thunk, . - thunk
	.endif
