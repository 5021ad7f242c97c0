/* A command line of BOLT or another LLVM tool, read as the tool reads it. */
#pragma once

#include "bolt/tool.h"
#include "support/text.h"

typedef struct Argument Argument;

/* An option with its value, or a positional word. */
struct Argument {
	const Tool *tool;
	Strings *words;
	char *text;  /* The words as the user wrote them, joined by a space. */
	char *name;  /* Without dashes or alias; empty for a positional. */
	char *value; /* NULL when there is none. */
	unsigned traits;
	const char *pass;
	const Argument *overridden_by; /* A later repeat, with which it stands or falls. */
	const Argument *origin;	       /* The user's argument that this one replaces. */
};

/* A list that borrows its Arguments from a Command. */
typedef GPtrArray Arguments;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Arguments, g_ptr_array_unref)

typedef struct {
	const Tool *tool;
	Strings *given; /* As typed: without the program, and with `@file` unexpanded. */
	bool circular;	/* A response file includes itself. */
	Arguments *arguments;
	const Argument *input_argument;
	const char *input, *output, *profile; /* Each may be NULL. */
	GPtrArray *owned;
} Command;

Command *command_parse(const Strings *words, const Tool *tool, GError **error);
/* For a command from a log: no file is consulted. */
Command *command_parse_text(const Strings *words, const Tool *tool);
void command_free(Command *command);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Command, command_free)

/* A one-word option that the user did not give. Equal requests return the same Argument. */
const Argument *command_make(const Command *command, const char *word, const Argument *origin);

/* For commands that need no output of their own. */
void command_ensure_output(Command *command);

/* Whether BOLT's output is a binary rather than a profile. */
bool command_writes_binary(const Command *command);

/* Whether the profile is pre-aggregated traces, whatever it looks like. */
bool command_reads_traces(const Command *command);

/* The last occurrence, which is the one that counts, or NULL. */
const Argument *arguments_find(const Arguments *arguments, const char *name);
/* Given, and not with a value such as 0, false or none. */
bool arguments_enable(const Arguments *arguments, const char *name);
/* The last one that is spelled so, or NULL. */
const Argument *arguments_find_text(const Arguments *arguments, const char *text);
/* At the end of the options, which is before any `--`. */
void arguments_add_option(Arguments *arguments, const Argument *option);
bool arguments_have_trait(const Arguments *arguments, unsigned traits);
bool arguments_contain(const Arguments *arguments, const Argument *argument);
Strings *arguments_words(const Arguments *arguments);
Strings *arguments_texts(const Arguments *arguments);

bool argument_is_on(const Argument *argument);
bool argument_is_gate(const Argument *argument);
/* Not -update-debug-sections, which has an `allow` of its own. */
bool argument_is_demand(const Argument *argument);
bool argument_is_searchable(const Argument *argument);
/* The input, the output or the profile. */
bool argument_is_main_file(const Command *command, const Argument *argument);
/* Appends the argument's words, with another value in the place of its own. */
void argument_add_with_value(const Argument *argument, const char *value, Strings *words);
/* Follows `origin` back to what the user wrote. */
const Argument *argument_as_given(const Argument *argument);
