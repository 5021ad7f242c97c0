# same x86-64: A branch tests whether the stack pointer became 0, after frames of two sizes.
	.include "pair.inc"

tries 0

function f
	sub	$8 + 8*OUT, %rsp
	jz	1f
	add	$8 + 8*OUT, %rsp
	mov	$1, %eax
	ret
1:	add	$8 + 8*OUT, %rsp
	mov	$2, %eax
	ret
end f
