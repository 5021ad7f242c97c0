/* Splits a paste into the runs of tools that it shows, and picks the one to explain. */
#pragma once

#include "bolt/log.h"

/* How sure it is that a tool printed these lines, and that no one merely wrote them. */
typedef enum {
	STANDING_QUOTED,    /* In a title or a sentence. */
	STANDING_ALONE,	    /* An error on a line of its own. */
	STANDING_FENCED,    /* The same in a block of code. */
	STANDING_STACK,	    /* With its stack. */
	STANDING_WITNESSED, /* With its command or its progress lines. */
} Standing;

typedef struct {
	Log *log;
	Standing standing;
	GPtrArray *commands; /* As echoed in one line; may be NULL. */
	Strings *dumped;     /* The command in the crash report, or NULL. */
	const char *speaker; /* The tool, if it is BOLT's and its lines tell. */
	Strings *errors;     /* All that stopped it, once each. */
	Strings *frames;     /* Innermost first, with an assertion's place. */
	unsigned harmless_errors;
	unsigned machine;
	int status; /* As a shell or make reported it; 0 if none did. */
	bool floods;
	bool output_ran; /* So the status is the output's. */
} LoggedRun;

typedef struct {
	LoggedRun *failed;   /* The first of the best standing, or NULL. */
	LoggedRun *finished; /* The last that wrote its output, or NULL. */
	Strings *others;     /* The last errors of other runs that failed. */
	GPtrArray *commands; /* The first that the paste shows after the failure, or NULL. */
	char *llvm_version, *clang_version; /* The first that the paste states, or NULL. */
	bool has_more_text;		    /* Than one line of a tool. */
} Paste;

Paste paste_read(const char *text, size_t size);
void paste_clear(Paste *paste);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Paste, paste_clear)

/* Whether BOLT ended well, and the signal hit what ran after it. */
bool logged_run_outlived(const LoggedRun *run);
