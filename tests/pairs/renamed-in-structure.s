# differs x86-64: Moves store the exchanged registers in a structure, and no unwind rule calls that a save.
	.include "pair.inc"

tries 1, 5
	.macro	body one, other
	.cfi_startproc
	sub	$24, %rsp
	.cfi_def_cfa_offset	32
	mov	\one, 8(%rsp)
	mov	\other, 16(%rsp)
	mov	%rdi, (%rsp)
	mov	%rdi, \one
	mov	%rsp, %rdi
	call	g
	lea	(%rax,\one,2), %rax
	mov	8(%rsp), \one
	mov	16(%rsp), \other
	add	$24, %rsp
	.cfi_def_cfa_offset	8
	ret
	.cfi_endproc
	.endm

function f
	.if	OUT
	body	%rbx, %r12
	.else
	body	%r12, %rbx
	.endif
end f

function g
	mov	8(%rdi), %rax
	ret
end g
