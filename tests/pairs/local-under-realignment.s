# differs x86-64: A local under the old stack pointer is overwritten in the realigned frame.
	.include "pair.inc"

tries 1, 5

function f
	push	%rbp
	mov	%rsp, %rbp
	movq	$5, -8(%rbp)
	movq	$5, -16(%rbp)
	and	$-16, %rsp
	push	$9
	push	$9
	.if	OUT
	mov	$5, %eax
	.else
	mov	-16(%rbp), %rax
	.endif
	leave
	ret
end f
