# same x86-64: A cold part's jump that cannot happen leads to its parent's end, and is dropped.
	.include "pair.inc"

tries 0, 1

function f
	cmp	$9, %edi
	je	f.cold
	mov	%edi, %eax
	ret
end f

function f.cold
	call	g
	.if	OUT == 0
	jmp	f + 12
	.endif
end f.cold

function g
	jmp	*%rax
end g
