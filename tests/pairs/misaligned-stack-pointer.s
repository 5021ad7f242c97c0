# differs aarch64 unseen: The output stores through a stack pointer that is not aligned.
	.include "pair.inc"

tries 1

function f
	sub	sp, sp, #16-8*OUT
	str	x0, [sp]
	ldr	x0, [sp]
	add	sp, sp, #16-8*OUT
	ret
end f
