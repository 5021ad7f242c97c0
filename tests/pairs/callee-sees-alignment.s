# differs x86-64: The callee computes with its frame pointer, and the output calls it 8 bytes off.
	.include "pair.inc"

tries 0

function f
	lea	-8*OUT(%rsp), %rsp
	call	g
	lea	8*OUT(%rsp), %rsp
	ret
end f

function g
	push	%rbp
	mov	%rsp, %rbp
	mov	%ebp, %eax
	and	$15, %eax
	pop	%rbp
	ret
end g
