# differs x86-64: Padding lies between two arguments of an unknown callee.
	.include "pair.inc"

tries 1, 5

function f
	movq	$g, place
	push	$5+OUT
	push	%rax
	call	*place
	lea	16(%rsp), %rsp
	ret
end f

function g
	mov	16(%rsp), %rax
	ret
end g
	.data
place:
	.quad	0, 0, 0
