# assumed x86-64: The input runs off its end with a frame, into a function that is whole by itself.
	.include "pair.inc"

tries 0

function f
	push	$back
	.if	OUT
	pop	%rax
	mov	$2, %eax
	ret
	.endif
end f

function g
	mov	$1, %eax
	ret
end g

function back
	ret
end back
