# same x86-64: The callee shows that it takes no argument from the slot.
	.include "pair.inc"

tries 1

function f
	sub	$8, %rsp
	.if	!OUT
	mov	%rdi, (%rsp)
	.endif
	call	g
	add	$8, %rsp
	ret
end f

function g
	mov	$1, %eax
	ret
end g

function h
	mov	$2, %eax
	ret
end h
