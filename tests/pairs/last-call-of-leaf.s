# differs x86-64: A function with unwind rules ends in a call of a leaf that returns.
	.include "pair.inc"

tries 0

function f
	.cfi_startproc
	call	g
	.if	OUT
	ret
	.endif
	.cfi_endproc
end f

function rest
	inc	%eax
	ret
end rest

function g
	mov	$1, %eax
	ret
end g
