# differs x86-64: The stack is realigned to 16 bytes, and the callee needs 32.
	.include "pair.inc"

tries 1, 5

function f
	push	%rbp
	mov	%rsp, %rbp
	sub	$16, %rsp
	.if	OUT
	and	$-16, %rsp
	.else
	and	$-32, %rsp
	.endif
	call	g
	leave
	ret
end f

function g
	vmovaps	%ymm0, -56(%rsp)
	vmovaps	%ymm0, -56(%rsp)
	xor	%eax, %eax
	ret
end g
