# same x86-64: A compiled function ends in a call of one like longjmp, and other code now follows that call.
	.include "pair.inc"

tries 1, 5

function f
	mov	%rsp, stack
	call	leave
	ret
end f

function leave
	.cfi_startproc
	push	%rax
	.cfi_def_cfa_offset 16
	cmp	$3, %edi
	.if	OUT
	jg	2f
1:	call	jump
2:	inc	%edi
	jmp	1b
	.else
	jle	1f
	inc	%edi
1:	call	jump
	.endif
	.cfi_endproc
end leave

function quit
	ud2
end quit

function jump
	mov	%edi, %eax
	mov	stack, %rsp
	pop	%rcx
	jmp	*%rcx
end jump
	.data
stack:
	.quad	0
