# differs aarch64 unseen: A call can no longer land at the entry.
	.include "pair.inc"

tries 0

function f
	hint	#34+2*OUT
	ret
end f
