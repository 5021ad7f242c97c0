# differs x86-64: What is popped looks like padding, but a byte of it was written.
	.include "pair.inc"

tries 1, 5

function f
	call	g
	movzbl	%ah, %eax
	ret
end f

function g
	lea	-8(%rsp), %rsp
	movb	$5+OUT, 1(%rsp)
	pop	%rax
	ret
end g
