# same x86-64: The inlined callee makes no call, so the landing pad of its own is dropped.
	.include "pair.inc"

tries 0

function f
	.cfi_startproc
	.cfi_personality 0, h
	.cfi_lsda 0, sites + 8 * OUT
	push	%rax
	.cfi_def_cfa_offset 16
	.if	OUT
	mov	$1, %eax
	.else
	call	g
	.endif
	pop	%rcx
	.cfi_def_cfa_offset 8
	ret
	.cfi_def_cfa_offset 16
	.if	!OUT
	call	h
	ud2
	.endif
	.cfi_endproc
end f

function g
	.cfi_startproc
	mov	$1, %eax
	ret
	.cfi_endproc
end g

function h
	.cfi_startproc
	mov	$1, %eax
	ret
	.cfi_endproc
end h
	.section .gcc_except_table, "a"
# Each has one call site: its start, its length, its landing pad and its action.
sites:
	.byte	0xff, 0xff, 1, 4, 1, 5, 8, 0
	.byte	0xff, 0xff, 1, 4, 1, 6, 0, 0
	.data
slot:
	.quad	h
