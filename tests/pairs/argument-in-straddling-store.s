# differs x86-64: A store that starts under the stack pointer sets an argument.
	.include "pair.inc"

tries 1, 5

function f
	push	$0
	push	$0
	movq	$0x500+256*OUT, -1(%rsp)
	call	g
	lea	16(%rsp), %rsp
	ret
end f

function g
	movzbl	8(%rsp), %eax
	ret
end g
