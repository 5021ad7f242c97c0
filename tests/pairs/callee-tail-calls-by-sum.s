# differs x86-64: The callee makes a tail call that looks like a jump through a table.
	.include "pair.inc"

tries 1, 5

function f
	.if	OUT
	mov	$7, %esi
	.else
	mov	$5, %esi
	.endif
	call	g
	xor	%esi, %esi
	ret
end f

function g
	test	%edi, %edi
	jz	1f
	lea	h(%rip), %rax
	xor	%ecx, %ecx
	add	%rcx, %rax
	jmp	*%rax
1:
	ret
end g

function h
	mov	%esi, %eax
	ret
end h
