# differs x86-64: An unwind rule stands before its `pop`, so the call seems not to return.
	.include "pair.inc"

tries 1, 5

function f
	.cfi_startproc
	push	%rbx
	.cfi_def_cfa_offset	16
	call	g
	.cfi_def_cfa_offset	8
	pop	%rbx
	.if	OUT
	inc	%eax
	.endif
	ret
	.cfi_endproc
end f

function g
	mov	%rdi, %rax
	ret
end g
