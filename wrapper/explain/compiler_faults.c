#include "explain/compiler_faults.h"

#include <glib.h>
#include <string.h>

static const CompilerFault faults[] = {
	{"bpf-atomic-sub", "BPF", "AtomicLoadSub",
	 "The BPF back end has no 32-bit atomic subtraction at its oldest -mcpu.",
	 "Compile with -mcpu=v3 (clang 14 and 19), or with clang 22. -mcpu=v3 raises the kernel "
	 "version that the object needs.",
	 "https://github.com/llvm/llvm-project/issues/57595"},
	{"bpf-atomic-store", "BPF", "AtomicStore",
	 "The BPF back end cannot select an atomic store.",
	 "Compile with clang 22 and -mcpu=v4; no -mcpu helps on clang 14 or 19. -mcpu=v4 raises "
	 "the "
	 "kernel version that the object needs.",
	 "https://github.com/llvm/llvm-project/issues/126731"},
};

const CompilerFault *compiler_fault_for(const char *pass, const char *node)
{
	for (size_t i = 0; node && i < G_N_ELEMENTS(faults); i++)
		if (g_str_equal(faults[i].node, node) && (!pass || strstr(pass, faults[i].target)))
			return &faults[i];
	return NULL;
}
