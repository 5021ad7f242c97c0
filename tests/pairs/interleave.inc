# For x86-64: a main under which `handler` runs after each instruction, as another thread might.
function main
	push	$0
	push	$sigreturn
	push	$0x04000000	# SA_RESTORER
	push	$handler
	mov	$13, %eax	# rt_sigaction
	mov	$5, %edi	# SIGTRAP
	mov	%rsp, %rsi
	xor	%edx, %edx
	mov	$8, %r10d
	syscall
	add	$32, %rsp
	pushf
	orq	$0x100, (%rsp)	# The trap flag
	popf
	call	f
	ret
end main

function sigreturn
	mov	$15, %eax
	syscall
	hlt
end sigreturn
