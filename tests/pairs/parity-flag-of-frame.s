# differs x86-64: The same as zero-flag-of-frame, with a flag that depends on the size.
	.include "pair.inc"

tries 0

function f
	sub	$8 + 8*OUT, %rsp
	jp	1f
	add	$8 + 8*OUT, %rsp
	mov	$1, %eax
	ret
1:	add	$8 + 8*OUT, %rsp
	mov	$2, %eax
	ret
end f
