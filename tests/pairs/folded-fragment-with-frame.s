# differs x86-64 unseen: A cold part that has a frame is folded into a function whose unwind rules know of none.
	.include "pair.inc"

tries 3, -2

function f
	push	%rcx
	test	%edi, %edi
	js	f.cold
	mov	%edi, %eax
	pop	%rcx
	ret
end f

function whole
	mov	$7, %eax
	pop	%rcx
	ret
end whole

	.type	f.cold, @function
	.if	OUT
	.set	f.cold, whole
	.else
f.cold:	mov	$7, %eax
	pop	%rcx
	ret
	.endif
	.size	f.cold, 7
