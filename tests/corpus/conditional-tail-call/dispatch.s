	.text
	.globl dispatch
	.type dispatch, @function
# dispatch(x, handler): most calls return at once; the others end in handler(prepare(x)).
dispatch:
	.cfi_startproc
	push %r12
	.cfi_def_cfa_offset 16
	.cfi_offset %r12, -16
	push %rbx
	.cfi_def_cfa_offset 24
	.cfi_offset %rbx, -24
	sub $8, %rsp
	.cfi_def_cfa_offset 32
	test $15, %dil
	jz 1f
	mov %rdi, %rax
	add $8, %rsp
	.cfi_def_cfa_offset 24
	pop %rbx
	.cfi_def_cfa_offset 16
	pop %r12
	.cfi_def_cfa_offset 8
	ret
1:	.cfi_def_cfa_offset 32
	mov %rsi, %r12
	mov %rdi, %rbx
	call prepare
	lea (%rax,%rbx), %rdi
	mov %r12, %rax
	add $8, %rsp
	.cfi_def_cfa_offset 24
	pop %rbx
	.cfi_def_cfa_offset 16
	pop %r12
	.cfi_def_cfa_offset 8
	jmp *%rax
	.cfi_endproc
	.size dispatch, .-dispatch
	.section .note.GNU-stack, "", @progbits
