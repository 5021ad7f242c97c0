/* One BOLT command with its binary and profile parsed. Lives in a child: parsers can die. */
#pragma once

#include "analysis/dwarf/facts.h"
#include "analysis/elf/facts.h"
#include "analysis/elf/functions.h"
#include "bolt/command.h"
#include "bolt/program.h"
#include "profiles/profile.h"

/* Each scope leaves out one more parser than the one before. */
typedef enum { SCOPE_ALL, SCOPE_NO_DWARF, SCOPE_NO_BINARY, SCOPE_COUNT } Scope;

typedef struct {
	const ElfFunction *elf;
	uint64_t samples;
	bool selected;	/* The user's -skip-funcs and -funcs let it through. */
	bool processed; /* And lite mode does too. */
} RankedFunction;

typedef struct {
	const Command *command;
	const Program *bolt;
	/* Each of these is NULL when it is absent or cannot be read. */
	ElfFacts *elf;
	ElfFunctions *functions;
	DwarfFacts *dwarf;
	Profile *profile;
	GError *elf_error, *profile_error;

	GArray *ranked;	       /* RankedFunction, hottest first, then by address. */
	double matching_share; /* Of the samples, those that fit the binary; NAN if unknown. */
} Inputs;

Inputs *inputs_gather(const Command *command, const Program *bolt, Scope scope);
void inputs_free(Inputs *inputs);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Inputs, inputs_free)

/* "line 21 (too many fields)", or "lines 2, 4, 6 and 17 more (blank line)". */
char *blemishes_describe(const ProfileBlemishes *blemishes);
