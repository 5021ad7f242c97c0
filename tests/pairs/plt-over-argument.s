# differs x86-64: An entry of the PLT sets an argument, and the output jumps past it.
	.include "pair.inc"

tries 0

function f
	xor	%esi, %esi
	.if	OUT
	jmp	*slot(%rip)
	.else
	jmp	.Lentry
	.endif
end f

function g
	mov	%rsi, %rax
	ret
end g
	.section .plt, "ax"
.Lentry:
	mov	$5, %esi
	jmp	*slot(%rip)
	.data
slot:
	.quad	g
