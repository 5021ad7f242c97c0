# differs x86-64: A caller that knows the function takes a result from r11.
	.include "pair.inc"

function main
	call	f
	mov	%r11d, %eax
	ret
end main

function f
	mov	$1+OUT, %r11d
	ret
end f
