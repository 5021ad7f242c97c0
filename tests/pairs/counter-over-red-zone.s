# differs x86-64: The counter saves its registers on a local in the red zone.
	.include "pair.inc"

tries 1

function f
	movq	$77, -8(%rsp)
	.if	OUT
	.byte	0x50, 0xb8, 0, 0, 0, 0, 0x9f, 0x50, 0xb8, 0, 0, 0, 0, 0x0f, 0x90, 0xc0
	lock	incq counter(%rip)
	.byte	0x04, 0x7f, 0x58, 0x9e, 0x58
	.endif
	mov	-8(%rsp), %rax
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
