# assumed x86-64: An unwind rule stands before its `pop`, where another path joins.
	.include "pair.inc"

tries 1, 5

function f
	.cfi_startproc
	push	%rbx
	.cfi_def_cfa_offset	16
	cmp	$9, %edi
	je	1f
	call	g
	.if	OUT
	inc	%eax
	.endif
	.cfi_def_cfa_offset	8
1:
	pop	%rbx
	ret
	.cfi_endproc
end f

function g
	mov	%rdi, %rax
	ret
end g
