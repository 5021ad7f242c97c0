	.text
	.globl expand
	.type expand, @function
expand:
	.cfi_startproc
	mov %rdi, %rax
	call 1f
	add $5, %rax
	ret
1:	lea (%rax,%rax,2), %rax
	ret
	.cfi_endproc
	.size expand, .-expand
	.section .note.GNU-stack, "", @progbits
