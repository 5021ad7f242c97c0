# assumed x86-64: The function returns the carry, and the output moves the stack pointer after it is set.
	.include "pair.inc"

tries 1, 5

function f
	call	g
	setc	%al
	movzbl	%al, %eax
	ret
end f

function g
	lea	-8(%rsp), %rsp
	stc
	.if	OUT
	add	$8, %rsp
	.else
	lea	8(%rsp), %rsp
	.endif
	ret
end g
