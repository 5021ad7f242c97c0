# same x86-64: An unwind entry no longer covers a last no-op.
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
	ret
	.if	OUT
	.cfi_endproc
	.endif
	nop
	.if	!OUT
	.cfi_endproc
	.endif
end g
