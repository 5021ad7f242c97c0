# differs x86-64: The short table is read into a register that holds an argument.
	.include "pair.inc"

tries 0, 1

function f
	mov	$5, %esi
	xor	%ecx, %ecx
	.if	OUT
	mov	short(,%rdi,4), %esi
	jmp	*%rsi
	.else
	jmp	*table(,%rdi,8)
	.endif
.Lone:
	mov	$1, %eax
	ret
.Ltwo:
	jmp	g
end f

function g
	lea	(%rsi,%rsi), %eax
	ret
end g
	.section	.rodata
	.balign	8
table:
	.quad	.Lone, .Ltwo
	.if	OUT
	.section	.bolt.rodata, "a"
	.balign	8
short:
	.long	.Lone, .Ltwo
	.endif
