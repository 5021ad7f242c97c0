# differs x86-64 unseen: The rule for a realigned frame reads another slot.
	.include "pair.inc"

tries 0, 1

function f
	.cfi_startproc
	lea	8(%rsp), %r10
	.cfi_def_cfa	r10, 0
	and	$-32, %rsp
	push	-8(%r10)
	push	%rbp
	mov	%rsp, %rbp
	.cfi_escape	0x10, 6, 2, 0x76, 0
	push	%r10
	.if	OUT
	.cfi_escape	0x0f, 3, 0x76, 0x70, 6
	.else
	.cfi_escape	0x0f, 3, 0x76, 0x78, 6
	.endif
	push	%rax
	.if	OUT
	nop
	.endif
	call	g
	pop	%rcx
	pop	%r10
	pop	%rbp
	lea	-8(%r10), %rsp
	ret
	.cfi_endproc
end f

function g
	mov	%edi, %eax
	ret
end g
