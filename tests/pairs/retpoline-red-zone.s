# differs x86-64: The thunk of a jump overwrites a local in the red zone.
	.include "pair.inc"

tries 0

function f
	movq	$5, -8(%rsp)
	mov	table(,%rdi,8), %rax
	.if	OUT
	jmp	thunk
	.else
	jmp	*%rax
	.endif
.Lone:
	mov	-8(%rsp), %rax
	ret
end f
	.section	.rodata
	.balign	8
table:
	.quad	.Lone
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
	mov	%rax, (%rsp)
	ret
	.size	thunk, . - thunk
	.endif
