# differs x86-64: A saved register is pushed as the second element of an array.
	.include "pair.inc"

tries 1, 5

function f
	push	%rbx
	mov	$5+OUT, %ebx
	push	%rbx
	push	$0
	mov	%rsp, %rdi
	mov	$0, %ebx
	call	g
	pop	%rcx
	pop	%rcx
	mov	$0, %ecx
	pop	%rbx
	ret
end f

function g
	mov	8(%rdi), %rax
	ret
end g
