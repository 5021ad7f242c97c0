# differs x86-64: The function reads the flags of the sum by which the large code model finds the GOT.
	.include "pair.inc"

tries 0

function f
	jmp	1f
	.balign	16, 0x90
	.skip	9 * OUT, 0x90
1:
	lea	1b(%rip), %rax
	movabs	$_GLOBAL_OFFSET_TABLE_ - 1b, %rcx
	add	%rax, %rcx
	lahf
	movzbl	%ah, %eax
	xor	%ecx, %ecx
	ret
end f
