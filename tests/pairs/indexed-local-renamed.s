# differs x86-64: An index is added to a pointer to a local, with another displacement.
	.include "pair.inc"

tries 0

function f
	push	$1
	push	$2
	mov	%rsp, %rdx
	mov	8*OUT(%rdx,%rdi), %rax
	add	$16, %rsp
	ret
end f
