# differs x86-64: The vtable is changed while the program runs.
	.include "pair.inc"

function main
	movq	$g, first+8
	mov	$one, %edi
	jmp	f
end main

function f
	sub	$8, %rsp
	mov	(%rdi), %rax
	.if	OUT
	cmp	$first, %rax
	jne	1f
	call	h
	jmp	2f
	.endif
1:
	mov	8(%rax), %rax
	call	*%rax
2:
	add	$8, %rsp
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
	.data
	.balign	8
first:
	.quad	g, h
second:
	.quad	h, g
	.data
one:
	.quad	first
other:
	.quad	second
