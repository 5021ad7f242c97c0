# assumed x86-64: The function returns the flags that freeing its frame has left.
	.include "pair.inc"

tries 0

function f
	call	g
	setc	%al
	movzbl	%al, %eax
	ret
end f

function g
	sub	$8, %rsp
	stc
	.if	OUT
	lea	8(%rsp), %rsp
	.else
	add	$8, %rsp
	.endif
	ret
end g
