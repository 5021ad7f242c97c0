# same x86-64: After a call that does not return comes another path, with another frame.
	.include "pair.inc"

tries 1, 5

function f
	.cfi_startproc
	cmp	$9, %edi
	.if	OUT
	je	2f
	mov	%edi, %eax
	ret
2:
	push	%rax
	.cfi_def_cfa_offset	16
	call	*place
	.else
	jne	1f
	push	%rax
	.cfi_def_cfa_offset	16
	call	*place
	.cfi_def_cfa_offset	8
1:
	mov	%edi, %eax
	ret
	.endif
	.cfi_endproc
end f
	.data
place:
	.quad	0, 0, 0
