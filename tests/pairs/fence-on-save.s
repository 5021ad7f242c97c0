# same x86-64: A fence leaves the save that an unwind rule names as it is.
	.include "pair.inc"

tries 0

function f
	.cfi_startproc
	push	%rbx
	.cfi_def_cfa_offset 16
	.if	OUT
	.cfi_offset rbx, -16
	nop
	.endif
	lock orq $0, (%rsp)
	call	g
	pop	%rbx
	.cfi_def_cfa_offset 8
	.cfi_restore rbx
	ret
	.cfi_endproc
end f

function g
	mov	$1, %eax
	ret
end g
