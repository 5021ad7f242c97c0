# differs x86-64: A variable that holds a table's address is changed through a pointer.
	.include "pair.inc"

tries 1, 5

function f
	sub	$24, %rsp
	mov	%rsp, place
	movq	$table, (%rsp)
	mov	place, %rcx
	movq	$moved, (%rcx)
	mov	(%rsp), %rcx
	xor	%edi, %edi
	mov	$1+OUT, %esi
	jmp	*(%rcx,%rdi,8)
.La:
	xor	%esi, %esi
.Lb:
	mov	%esi, %eax
	xor	%esi, %esi
	xor	%ecx, %ecx
	add	$24, %rsp
	ret
end f
	.section	.rodata
	.balign	8
table:
	.quad	.La
moved:
	.quad	.Lb
	.data
place:
	.quad	0, 0, 0
