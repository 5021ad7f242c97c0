# same x86-64: The exchanged registers are saved by moves, in a frame that a pointer leads into.
	.include "pair.inc"

tries 1, 5
	.macro	body one, other
	.cfi_startproc
	sub	$24, %rsp
	.cfi_def_cfa_offset	32
	mov	\one, 8(%rsp)
	mov	\other, 16(%rsp)
	.cfi_offset	\one, -24
	.cfi_offset	\other, -16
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
	mov	(%rdi), %rax
	ret
end g
