# same x86-64: The input ends in a call that does not return, and the output has a block after it.
	.include "pair.inc"

tries 0, 4

function f
	push	%rax
	test	%edi, %edi
	.if	OUT
	jz	1f
	call	quit
1:
	pop	%rax
	ret
	.else
	jnz	1f
	pop	%rax
	ret
1:
	call	quit
	.endif
end f

function quit
	mov	$60, %eax
	syscall
	ud2
end quit
