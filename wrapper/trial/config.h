/* One way to run BOLT: the user's command with some changes. Immutable and reference-counted. */
#pragma once

#include "facts/facts.h"

typedef struct {
	Arguments *arguments;
	Strings *skipped; /* Functions, in addition to the user's own selection. */
	unsigned mends;	  /* Bits by Mend. */
} Config;

Config *config_new(const Arguments *arguments);
Config *config_ref(const Config *config);
void config_unref(Config *config);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Config, config_unref)

/* Keeps, of the searchable flags, only these. */
Config *config_keeping(const Config *config, const Arguments *flags);
/* A NULL `replacement` removes the flag. */
Config *config_replacing(const Config *config, const Argument *flag, const Argument *replacement);
/* The same with a word for the replacement; "" removes the flag. */
Config *config_respelling(const Config *config, Command *command, const Argument *flag,
			  const char *word);
Config *config_adding(const Config *config, const Argument *flag);
Config *config_skipping(const Config *config, const Strings *functions);
Config *config_mending(const Config *config, Mend mend);

Arguments *config_searchable(const Config *config);
/* The user's flags that it lacks, and its flags that the user did not give. */
Arguments *config_removed(const Config *config, const Command *command);
Arguments *config_added(const Config *config, const Command *command);

/*
 * The arguments as bare BOLT takes them, with the skipped functions spelled out. BOLT refuses
 * -skip-funcs beside -funcs, so a user's -funcs becomes a shorter list, from `facts`.
 */
Arguments *config_spell(const Config *config, Command *command, const Facts *facts);

/* For the same command line in another process. NULL when the variant does not fit it. */
#define CONFIG_VARIANT "(a(iay)aayu)"
GVariant *config_to_variant(const Config *config, const Command *command);
Config *config_from_variant(GVariant *variant, Command *command);
