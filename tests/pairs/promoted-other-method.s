# differs x86-64: The direct call is to another slot of the vtable.
	.include "pair.inc"

tries one, other

function f
	sub	$8, %rsp
	mov	(%rdi), %rax
	.if	OUT
	cmp	$first, %rax
	jne	1f
	call	g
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
	.section	.rodata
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
