# same x86-64: The first word of a table of structs, read as a distance, leads into a new fragment.
	.include "pair.inc"

tries 1

function f
	lea	table(%rip), %rdx
	.if	OUT
	cmpq	$g, (%rdx,%rdi,8)
	je	g
	.endif
	jmp	*(%rdx,%rdi,8)
end f

function g
	mov	$7, %eax
	ret
end g

	.if	OUT
	.type	g.cold.0, @function
g.cold.0:
	ud2
	ud2
	.size	g.cold.0, . - g.cold.0
	.endif

	.section .rodata
	.balign	8
table:
	.quad	g + 257 - table, g
