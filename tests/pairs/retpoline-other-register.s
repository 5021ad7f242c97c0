# differs x86-64: The thunk goes through another register.
	.include "pair.inc"

function main
	mov	$g, %edi
	mov	$h, %esi
	jmp	f
end main

function f
	.if	OUT
	jmp	thunk
	.else
	jmp	*%rdi
	.endif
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
	mov	%rsi, (%rsp)
	ret
	.size	thunk, . - thunk
	.endif
