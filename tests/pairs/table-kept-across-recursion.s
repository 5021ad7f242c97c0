# same x86-64: A table's address stays in a scratch register, which a recursive callee leaves alone.
	.include "pair.inc"

tries 0, 1

function f
	push	%rdi
	lea	table(%rip), %r10
	call	g
	pop	%rdi
	movslq	(%r10,%rdi,4), %rdx
	add	%r10, %rdx
	jmp	*%rdx
	.if	OUT
	nop
	.endif
.Lone:	mov	$1, %eax
	ret
.Ltwo:	mov	$2, %eax
	ret
end f

function g
	.cfi_startproc
	push	%rbx
	.cfi_adjust_cfa_offset 8
	.cfi_offset rbx, -16
	mov	%rdi, %rbx
	dec	%rdi
	js	1f
	call	g
1:	mov	%rbx, %rax
	pop	%rbx
	.cfi_adjust_cfa_offset -8
	ret
	.cfi_endproc
end g

	.section .rodata
	.balign	4
	.if	OUT
	.long	.Lone - 1 - ., .Ltwo + 3 - .
	.section .bolt.rodata, "a"
	.balign	4
	.endif
table:
	.long	.Lone - table, .Ltwo - table
