# Read from one jump table, the first entry of a far function's leads to this one's cold part.
cat >app.s <<'END'
	.macro	begin name
	.type	\name, @function
\name:
	.endm
	.macro	end name
	.size	\name, . - \name
	.endm
	.macro	switch table
	lea	\table(%rip), %rcx
	movslq	(%rcx,%rdi,4), %rax
	add	%rcx, %rax
	jmp	*%rax
	.endm

	.text
	.globl	main
begin main
	mov	%edi, %edi
	cmp	$1, %edi
	ja	main.cold
	switch	table
.Lone:	xor	%eax, %eax
	ret
end main

begin between
	.skip	2048, 0x90
	ret
end between

begin other
	cmp	$1, %rdi
	ja	other.cold
	switch	next
.Ltwo:	ret
end other

	.section .text.unlikely, "ax"
begin main.cold
	mov	$2, %eax
	.byte	0x66, 0x90
	ret
end main.cold
begin other.cold
	mov	$5, %eax
	ret
end other.cold

	.section .rodata
	.balign	4
table:	.long	main.cold - table, .Lone - table
next:	.long	other.cold - next, .Ltwo - next
	.section .note.GNU-stack, "", @progbits
END
gcc -Wl,--emit-relocs app.s -o app || exit 2
"$bolt" app -o out -lite=0 >/dev/null 2>&1 && judge || exit 2
"$guard" verify app out
