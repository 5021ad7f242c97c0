# same x86-64: A compiler's cold part is folded into a whole function.
	.include "pair.inc"

tries 3, -2

function f
	test	%edi, %edi
	js	f.cold
	mov	%edi, %eax
	ret
end f

function whole
	mov	$7, %eax
	ret
end whole

	.type	f.cold, @function
	.if	OUT
	.set	f.cold, whole
	.else
f.cold:	mov	$7, %eax
	ret
	.endif
	.size	f.cold, 6
