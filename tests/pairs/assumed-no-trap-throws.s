# assumed x86-64: A signal handler looks for the caller of a load that traps, and nothing shows that it throws.
	.include "pair.inc"

tries 0

function f
	mov	$13, %eax		# rt_sigaction(SIGSEGV)
	mov	$11, %edi
	mov	$action, %esi
	xor	%edx, %edx
	mov	$8, %r10d
	syscall
	mov	%rsp, %rsi
	xor	%edi, %edi
	.if	OUT
	mov	(%rdi), %eax
	.else
	call	g
	.endif
	ret
end f

function g
	mov	(%rdi), %eax
	ret
end g

# It exits with the depth of the frame that trapped.
function handler
	mov	112(%rdx), %rdi		# The context's rsi and rsp.
	sub	160(%rdx), %rdi
	mov	$60, %eax
	syscall
	hlt
end handler

	.data
action:
	.quad	handler, 0x04000004, handler, 0
