/* What to run in a child, and how it ended. */
#pragma once

#include <signal.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
	/* Either a program, looked up on PATH if it has no slash... */
	const char *program;
	char **argv;
	char **environment;
	/* ...or a function of ours, which answers on standard output. */
	void (*function)(void *data);
	void *function_data;

	/* What a child that takes long is said to be doing, or NULL to keep silent. */
	const char *activity;

	/* A third stream, which the child opens by some name. It must not block; 0 is none. */
	int log_reader;

	bool inherit_stdin;
	bool separate_stderr;
	bool trace;	 /* Take the stack of a crash or hang, where ptrace is allowed. */
	bool ask_to_end; /* SIGTERM before SIGKILL, for a launcher that holds a remote job. */
	bool ends_deadlock;
	double timeout;	       /* Seconds; 0 is none. */
	uint64_t memory_limit; /* Resident bytes of the child and its descendants; 0 is none. */
	const char *output;    /* A file that it writes, or NULL... */
	uint64_t output_limit; /* ...and the bytes of disk that this may take. */
} ChildSpec;

typedef enum {
	ENDED_LOST, /* Its keeper was killed. */
	ENDED_NOT_STARTED,
	ENDED_EXIT,
	ENDED_SIGNAL,
	ENDED_TIMEOUT,
	ENDED_DEADLOCK,
	ENDED_MEMORY,
	ENDED_OUTPUT_LIMIT,
	ENDED_HALTED, /* By supervisor_halt(). */
	ENDED_CANCELLED,
} Ending;

enum { MODULE_NAME_SIZE = 64, STACK_DEPTH = 32 };

typedef struct {
	char module[MODULE_NAME_SIZE]; /* A base name, or empty when unknown. */
	uint64_t address;
	uint64_t offset; /* In the module; 0 when unknown. */
} Frame;

typedef struct {
	Frame frames[STACK_DEPTH];
	size_t depth;
} Stack;

typedef struct {
	Ending ending;
	int code; /* The exit status, the signal, or errno for ENDED_NOT_STARTED. */
	double seconds;
	uint64_t peak_bytes;
	Stack stack;
} ChildExit;

static inline bool child_succeeded(const ChildExit *exit)
{
	return exit->ending == ENDED_EXIT && exit->code == 0;
}

/* The signals that a program brings on itself. */
static inline bool signal_is_crash(int number)
{
	return number == SIGSEGV || number == SIGBUS || number == SIGILL || number == SIGFPE ||
	       number == SIGABRT || number == SIGTRAP || number == SIGSYS;
}

/* By the kernel or by another process. A shell in between turns the signal into a status. */
static inline bool child_was_killed(const ChildExit *exit)
{
	int number = exit->ending == ENDED_SIGNAL ? exit->code
		     : exit->ending == ENDED_EXIT ? exit->code - 128
						  : 0;
	return number == SIGKILL || number == SIGTERM || number == SIGINT || number == SIGHUP;
}
