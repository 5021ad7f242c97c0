/* Known crashes of LLVM tools other than BOLT. */
#pragma once

#include <stddef.h>

typedef struct {
	const char *id;
	const char *target; /* Part of the failing pass's name. */
	const char *node;   /* What instruction selection could not select. */
	const char *cause, *remedy, *url;
} CompilerFault;

/* `pass` and `node` may be NULL. */
const CompilerFault *compiler_fault_for(const char *pass, const char *node);
