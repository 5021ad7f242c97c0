# differs x86-64: A realigned stack moves by 16 bytes, and the callee needs 32.
	.include "pair.inc"

tries 1, 5

function f
	push	%rbp
	mov	%rsp, %rbp
	and	$-32, %rsp
	.if	OUT
	sub	$16, %rsp
	.endif
	call	g
	leave
	ret
end f

function g
	vmovaps	%ymm0, -56(%rsp)
	xor	%eax, %eax
	ret
end g
