# differs x86-64: The callee sets a register on one path only.
	.include "pair.inc"

tries 0

function f
	mov	$1+OUT, %eax
	call	g
	ret
end f

function g
	test	%edi, %edi
	jz	1f
	mov	$7, %eax
1:
	ret
end g
