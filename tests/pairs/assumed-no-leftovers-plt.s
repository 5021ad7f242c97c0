# assumed x86-64: A callee reads the number that an entry of the PLT has left in r11.
	.include "pair.inc"

tries 0

function f
	xor	%r11d, %r11d
	.if	OUT
	jmp	*slot(%rip)
	.else
	jmp	.Lentry
	.endif
end f

function g
	mov	%r11, %rax
	ret
end g
	.section .plt, "ax"
.Lentry:
	mov	$5, %r11d
	jmp	*slot(%rip)
	.data
slot:
	.quad	g
