# differs x86-64: The counter is a word of the program's own.
	.include "pair.inc"

tries 1

function f
	.if	OUT
	.byte	0x50, 0xb8, 0, 0, 0, 0, 0x9f, 0x50, 0xb8, 0, 0, 0, 0, 0x0f, 0x90, 0xc0
	lock	incq own(%rip)
	.byte	0x04, 0x7f, 0x58, 0x9e, 0x58
	.endif
	mov	own, %rax
	ret
end f
	.data
own:
	.quad	0
	.if	OUT
	.section	.bolt.instr.counters, "aw", @progbits
counter:
	.quad	0
	.endif
