# differs x86-64: The inlined function changes its return address.
	.include "pair.inc"

tries 0

function f
	xor	%eax, %eax
	.if	!OUT
	call	g
	.endif
	inc	%eax
	ret
end f

function g
	addq	$2, (%rsp)
	ret
end g
