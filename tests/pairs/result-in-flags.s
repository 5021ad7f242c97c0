# differs x86-64: The function returns its result in the carry flag.
	.include "pair.inc"

function main
	call	f
	setc	%al
	movzbl	%al, %eax
	ret
end main

function f
	sub	$8, %rsp
	add	$8, %rsp
	.if	OUT
	stc
	.else
	clc
	.endif
	ret
end f
