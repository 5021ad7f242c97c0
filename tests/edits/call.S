/* See driver.c. */
	.text
	.globl	call_subject
	.type	call_subject, %function
call_subject:
#ifdef __x86_64__
	.irp	r, rbx, rbp, r12, r13, r14, r15, rax
	push	%\r
	.endr
	mov	%r8, %r11
	.set	n, 0x1111111111
	.irp	r, rbx, rbp, r12, r13, r14, r15, rax, r8, r9, r10
	movabs	$n, %\r
	.set	n, n * 3
	.endr
	call	*%r11
	.irp	r, rbx, rbp, r12, r13, r14, r15
	imul	$31, %rax
	add	%\r, %rax
	.endr
	.irp	r, rcx, r15, r14, r13, r12, rbp, rbx
	pop	%\r
	.endr
#elif defined __riscv
	.irp	r, ra, s0, s1, s2, s3, s4, s5, s6, s7, s8, s9, s10, s11
	addi	sp, sp, -16
	sd	\r, 0(sp)
	.endr
	mv	ra, a4
	sext.w	a1, a1 /* This convention defines the upper half. */
	.set	n, 0x1111111111
	.irp	r, a4, a5, a6, a7, t0, t1, t2, t3, t4, t5, t6, s0, s1, s2, s3, s4, s5, s6, s7, s8, s9, s10, s11
	li	\r, n
	.set	n, n + 0x300000007
	.endr
	jalr	ra
	.irp	r, s0, s1, s2, s3, s4, s5, s6, s7, s8, s9, s10, s11
	slli	a1, a0, 5
	add	a0, a0, a1
	add	a0, a0, \r
	.endr
	.irp	r, s11, s10, s9, s8, s7, s6, s5, s4, s3, s2, s1, s0, ra
	ld	\r, 0(sp)
	addi	sp, sp, 16
	.endr
#else
	.irp	n, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30
	str	x\n, [sp, #-16]!
	.endr
	mov	x30, x4
	.irp	n, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29
	mov	x\n, #\n * 1001
	movk	x\n, #\n, lsl #32
	.endr
	blr	x30
	.irp	n, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29
	add	x0, x0, x0, lsl #5
	add	x0, x0, x\n
	.endr
	.irp	n, 30, 29, 28, 27, 26, 25, 24, 23, 22, 21, 20, 19
	ldr	x\n, [sp], #16
	.endr
#endif
	ret
	.size	call_subject, . - call_subject
	.section .note.GNU-stack, "", %progbits
