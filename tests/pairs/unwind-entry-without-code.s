# differs x86-64 unseen: An unwind entry no longer covers a no-op and the code after it.
	.include "pair.inc"

tries 0

function f
	.if	OUT
	nop
	.endif
	jmp	g
end f

function g
	.cfi_startproc
	xor	%eax, %eax
	.if	OUT
	.cfi_endproc
	.endif
	nop
	ret
	.if	!OUT
	.cfi_endproc
	.endif
end g
