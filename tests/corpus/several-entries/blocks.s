	.text
	.globl blocks
	.type blocks, @function
blocks:
	.cfi_startproc
	test %edi, %edi
	jnz 1f
	xor %eax, %eax
	ret
	.cfi_endproc
1:	.cfi_startproc
	push $0
	.cfi_def_cfa_offset 16
	call depth
	pop %rcx
	.cfi_def_cfa_offset 8
	ret
	.cfi_endproc
	.size blocks, .-blocks
	.section .note.GNU-stack, "", @progbits
