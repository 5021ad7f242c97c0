# assumed x86-64: The input jumps to the padding after its function, and runs on into the next.
	.include "pair.inc"

tries 0

function f
	mov	$2, %eax
	test	%edi, %edi
	.if	!OUT
	jz	1f
	.endif
	ret
1:
end f, 16

function g
	mov	$1, %eax
	ret
end g
