# differs x86-64: A shift by a count of 0 leaves the flags of an earlier comparison.
	.include "pair.inc"

tries 0

function f
	mov	%edi, %ecx
	mov	$0, %eax
	cmp	$OUT, %edi
	shl	%cl, %edx
	setz	%al
	ret
end f
