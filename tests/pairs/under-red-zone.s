# differs x86-64 unseen: The output keeps a local where a signal overwrites it.
	.include "pair.inc"

tries 1

function f
	.if	!OUT
	lea	-256(%rsp), %rsp
	.endif
	mov	%rdi, -256*OUT(%rsp)
	mov	-256*OUT(%rsp), %rax
	.if	!OUT
	lea	256(%rsp), %rsp
	.endif
	ret
end f
