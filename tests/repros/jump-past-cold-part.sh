# A jump that cannot happen leads to the end of a cold part. BOLT inlines the next function's, which starts there.
cat >app.s <<'END'
	.macro	begin name, frame
	.type	\name, @function
\name:	.cfi_startproc
	.if	\frame
	.cfi_def_cfa_offset 16
	.cfi_offset rbx, -16
	.endif
	.endm
	.macro	end name
	.cfi_endproc
	.size	\name, . - \name
	.endm

	.text
	.globl	main
begin main, 0
	push	%rbx
	.cfi_def_cfa_offset 16
	.cfi_offset rbx, -16
	dec	%edi
	js	main.cold
	mov	%edi, %ebx
	call	finish
	jmp	.Lend
end main

begin other, 0
	sub	$24, %rsp
	.cfi_def_cfa_offset 32
	jmp	other.cold
end other

begin finish, 0
	push	%rax
	.cfi_def_cfa_offset 16
	call	*leave(%rip)
	pop	%rax
	.cfi_def_cfa_offset 8
	ret
end finish

	.section .text.unlikely, "ax"
begin main.cold, 1
	call	abort@PLT
end main.cold
.Lend:
begin other.cold, 0
	.cfi_def_cfa_offset 32
	mov	%edi, (%rsp)
	call	finish
end other.cold

	.data
leave:	.quad	exit
	.section .note.GNU-stack, "", @progbits
END
gcc -Wl,--emit-relocs app.s -o app || exit 2
"$bolt" app -o out -force-inline=other.cold/1 >/dev/null 2>&1 && judge || exit 2
"$guard" verify app out
