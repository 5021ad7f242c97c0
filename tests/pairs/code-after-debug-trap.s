# differs aarch64 unseen: A debugger goes on after this trap.
	.include "pair.inc"

tries 0

function f
	cbz	x0, 1f
	brk	#0xf000
	mov	x0, #1+OUT
1:
	ret
end f
