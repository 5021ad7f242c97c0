/* Reads what BOLT or another LLVM tool prints, as it comes, in bounded memory. */
#pragma once

#include "bolt/flood.h"
#include "process/supervisor.h"
#include "support/text.h"

/* The last line that a launched trial prints; the exit status follows. */
#define LAUNCHED_STATUS_MARKER "boltguard-status: "

typedef enum {
	STAGE_UNKNOWN,
	STAGE_READ_BINARY,
	STAGE_READ_PROFILE, /* Disassembly follows without a line of its own. */
	STAGE_PASSES,
	STAGE_EMIT,
	STAGE_WRITE,
} Stage;

/* NULL for STAGE_UNKNOWN. */
const char *stage_id(Stage stage);
const char *stage_phrase(Stage stage);

/* Only -keep-tmp makes BOLT say that the code is emitted and the debug info comes next. */
typedef enum { EMISSION_UNWATCHED, EMISSION_PENDING, EMISSION_DONE } Emission;

/* How far a run got. */
typedef struct {
	Stage stage;
	bool verbose;	   /* From -v=1, so the stage is exact. */
	char *pass;	   /* The pass that was running, or NULL. */
	unsigned pass_run; /* Some passes run twice. */
	Emission emission;
} Position;

typedef struct {
	Position position;
	const char *last_reported_pass; /* Without -v=1: the last pass that printed its results. */
	GHashTable *finished_passes;	/* Name -> how often. */

	Strings *errors;   /* The last few error lines. */
	char *fatal;	   /* An assertion, or the like, that came before an abort. */
	bool gave_up;	   /* BOLT has reported an error and is on its way out. */
	char *missing_dwo; /* The warning of one. */
	bool crash_report;
	Stack stack;
	char *function;		 /* As a compiler's crash report names it. */
	uint64_t discarded_from; /* The line from which BOLT ignored the profile, or 0. */
	int launched_status;	 /* -1 without LAUNCHED_STATUS_MARKER. */

	/* -dyno-stats: the counts before, less the counts after. */
	int64_t gain;
	unsigned gain_lines;
	bool counts_are_unchanged; /* Then BOLT prints them only once. */

	Flood flood;
	char *last_line;
	GString *partial[STREAM_COUNT];
	GString *head, *tail;
	uint64_t omitted_bytes;
} Log;

Log *log_new(void);
void log_free(Log *log);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Log, log_free)

void log_feed(Log *log, Stream stream, const char *bytes, size_t size);
/* Reads a last line that has no newline. */
void log_finish(Log *log);
void log_read_line(Log *log, const char *line);

bool log_has_gain(const Log *log);

/* Whether this run has got beyond the place where another one failed. */
bool log_is_past(const Log *log, const Position *position);

/* The start and the end of what was printed. */
char *log_excerpt(const Log *log);
