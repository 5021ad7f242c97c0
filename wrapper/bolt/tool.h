/* What differs between BOLT and the other LLVM tools whose flags can be bisected. */
#pragma once

#include "bolt/flags.h"

typedef struct {
	const char *flag;      /* A name, or name=value. */
	unsigned since, until; /* It is certain to be refused outside these versions; 0 is open. */
	const char *replacement; /* Never less safe. "" drops the flag; NULL: there is none. */
} Respelling;

typedef struct {
	const char *flag, *weaker;
	unsigned since;
} Weakening;

/* A transformation that runs unless it is switched off. */
typedef struct {
	const char *name;
	const char *off;
	unsigned since;
	bool broad; /* Switching it off hides many faults and costs much, so that is tried last. */
} DefaultPass;

typedef struct {
	const char *name;     /* NULL: that of the program. */
	const char *variable; /* Selects another build in a bundle's script. */
	const char *title_tag, *inputs_noun;

	const FlagInfo *(*flag_info)(const char *name);
	const char *(*unalias)(const char *name);
	/* Each ends with an empty row. */
	const Respelling *respellings;
	const Weakening *weakenings;
	const DefaultPass *default_passes;

	/* One binary and its profile go in, and the log shows stages. Otherwise it is a compiler or
	 * a linker: each plain word is an input, and `-oFILE` is an output. */
	bool rewrites;
} Tool;

extern const Tool bolt_tool, other_tool;
