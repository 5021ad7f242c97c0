	.text
	.globl expand
	.type expand, @function
expand:
	.cfi_startproc
	mov %rdi, %rax
	test %rdi, %rdi
	jz 2f
	call 1f
	add $5, %rax
	call 1f
	add $7, %rax
2:	ret
1:	lea (%rax,%rax,2), %rax
	ret
	.cfi_endproc
	.size expand, .-expand
	.section .note.GNU-stack, "", @progbits
