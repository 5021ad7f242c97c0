# differs x86-64: The output does not reload a local after a call that returns twice.
	.include "pair.inc"

tries 0

function f
	sub	$24, %rsp
	movq	$1, 8(%rsp)
	call	_setjmp
	.if	OUT
	mov	$1, %ecx
	.else
	mov	8(%rsp), %rcx
	.endif
	test	%eax, %eax
	jnz	1f
	movq	$2, 8(%rsp)
	call	back
1:
	mov	%ecx, %eax
	add	$24, %rsp
	ret
end f

function _setjmp
	mov	(%rsp), %rax
	mov	%rax, place
	xor	%eax, %eax
	ret
end _setjmp

function back
	mov	place, %rax
	mov	%rax, (%rsp)
	mov	$1, %eax
	ret
end back
	.data
place:
	.quad	0
