	.text
	.globl twice_checked
	.type twice_checked, @function
twice_checked:
	cmp %rdi, %rsi
	jb refuse
	.size twice_checked, .-twice_checked

	.type twice, @function
twice:
	lea (%rdi,%rdi), %rax
	ret
	.size twice, .-twice
	.section .note.GNU-stack, "", @progbits
