# same x86-64: The output comes to its jump table while the input is still in a call.
	.include "pair.inc"

tries 0, 1

function f
	.if	OUT
	mov	$1, %eax
	.else
	call	g
	.endif
	jmp	*table(,%rdi,8)
.Lone:
	inc	%eax
.Ltwo:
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
	.section	.rodata
	.balign	8
	.quad	.Lone, .Ltwo
	.section	.bolt.rodata, "a"
	.else
	.section	.rodata
	.endif
	.balign	8
table:
	.quad	.Lone, .Ltwo
