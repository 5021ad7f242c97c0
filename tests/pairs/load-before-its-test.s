# differs x86-64: The output loads before the test for a null pointer.
	.include "pair.inc"

tries 0

function f
	.if	OUT
	mov	(%rdi), %rax
	.endif
	xor	%eax, %eax
	test	%rdi, %rdi
	jz	1f
	mov	(%rdi), %rax
1:
	ret
end f
