# same x86-64: A function that has a frame is inlined with its cold part.
	.include "pair.inc"

tries 3, -2

function f
	push	%rcx
	.if	OUT
	push	%rbx
	mov	%edi, %ebx
	test	%edi, %edi
	js	1f
	lea	1(%rbx), %eax
	pop	%rbx
	jmp	2f
1:
	lea	9(%rbx), %eax
	pop	%rbx
2:
	.else
	call	g
	.endif
	pop	%rcx
	ret
end f

function g
	push	%rbx
	mov	%edi, %ebx
	test	%edi, %edi
	js	g.cold
	lea	1(%rbx), %eax
	pop	%rbx
	ret
end g

	.type	g.cold, @function
g.cold:	lea	9(%rbx), %eax
	pop	%rbx
	ret
	.size	g.cold, . - g.cold
