# differs x86-64: The guard compares only a part of the target.
	.include "pair.inc"

function main
	mov	$h, %edi
	mov	$g, %esi
	jmp	f
end main

function f
	.if	OUT
	cmp	%sil, %dil
	je	g
	.endif
	jmp	*%rdi
end f

function g
	mov	$1, %eax
	ret
end g

function h
	mov	$2, %eax
	ret
end h
