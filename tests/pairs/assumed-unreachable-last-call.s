# assumed x86-64: A function with unwind rules ends in a call that does return.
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
	call	h
	ret
end g

function h
	mov	$1, %eax
	ret
end h
