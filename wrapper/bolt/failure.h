/* How one run went wrong, and whether two runs went wrong in the same way. */
#pragma once

#include "analysis/verify/kind.h"
#include "bolt/log.h"

typedef enum { KIND_CRASH, KIND_ERROR, KIND_HANG, KIND_MEMORY, KIND_BAD_OUTPUT, KIND_COUNT } Kind;

const char *kind_id(Kind kind);

typedef enum {
	BLAME_BOLT,
	BLAME_OPTIONS, /* BOLT refused its command line: a typo, or a flag of another version. */
	BLAME_USER,    /* A missing file, and the like. */
	BLAME_DISK,
} Blame;

typedef struct {
	Kind kind;
	Blame blame;
	int status;	   /* What the drop-in exits with. */
	bool by_test;	   /* Only the user's test saw it. */
	bool is_mended;	   /* A defect that a mend of the output cures. */
	bool by_accident;  /* Killed or timed out, which the machine may have caused. */
	char *message;	   /* One line. */
	char *headline;	   /* The message without what differs between runs of one fault. */
	char *fingerprint; /* Of the stack; empty unless that identifies the failure. */
	Strings *errors;
	Strings *stack;
	Position position;
	char *test_output; /* The end of it; empty unless `by_test`. */
	char *log;	   /* An excerpt, or NULL. */
} Failure;

/* NULL when the run ended well. */
Failure *failure_from_run(const ChildExit *exit, const Log *log);

/* A run that exited 0. `check` names the check that its output failed. */
Failure *failure_of_output(const char *check, const char *message);

/* DEFECT_NONE unless one of our checks found it. */
static inline DefectKind failure_defect(const Failure *failure)
{
	return failure->kind == KIND_BAD_OUTPUT && !failure->by_test
		       ? defect_kind_named(failure->headline)
		       : DEFECT_NONE;
}

/* Something that no search can cure. */
Failure *failure_of_mistake(const char *message);

/* For a run with several errors: it becomes the failure of this one. */
void failure_set_error(Failure *failure, const char *line);

/* Where BOLT has quoted a path of ours, puts the user's. */
void failure_rename(Failure *failure, const char *private_path, const char *public_path);

Failure *failure_copy(const Failure *failure);
void failure_free(Failure *failure);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Failure, failure_free)

bool failure_is_loose(const Failure *failure);
bool failure_is_same(const Failure *a, const Failure *b);
/* Stricter: one last error can follow from several causes, which the message tells apart. */
bool failure_has_same_message(const Failure *a, const Failure *b);
/* For a fault that looks different each time: it becomes the same as any failure of its kind. */
void failure_loosen(Failure *failure);
char *failure_signature(const Failure *failure);

/* Words of the error lines that may be function names, likeliest first. */
Strings *failure_named_functions(const Failure *failure);
/* The function that an error line names, or NULL. */
char *error_function(const char *line);
/* Of the last line that names one. */
char *failure_function(const Failure *failure);

/* The node in a back end's "Cannot select" error, or NULL. */
char *unselectable_node(const char *line);

#define FAILURE_VARIANT "(uuibayayayaayaayubayuuay)"
GVariant *failure_to_variant(const Failure *failure);
Failure *failure_from_variant(GVariant *variant);
