/* The real llvm-bolt, or the other tool under bisection. */
#pragma once

#include "bolt/command.h"
#include "process/supervisor.h"

/* Set for BOLT's children: a boltguard that sees it was started in BOLT's place. */
#define NESTED_VARIABLE "BOLTGUARD_NESTED"

typedef struct {
	char *name;	 /* Its argv[0] if boltguard were not there. */
	char *path;	 /* Where that name was found. */
	char *real_path; /* Without symlinks. */
	char *version;	 /* NULL until program_ask_version() learns it. */
	unsigned major;	 /* From the path until then; 0 is unknown. */
	bool is_script;	 /* So BOLT does not get the argv[0] that we give. */
} Program;

/* Finds `name` as a shell would. */
Program *program_find(const char *name, GError **error);

/* `chosen` is the user's choice or NULL; `own_name` is our argv[0]. */
Program *program_find_bolt(const char *chosen, const char *own_name, GError **error);

/* A tool that comes with BOLT, such as merge-fdata. */
Program *program_find_companion(const char *tool, const char *chosen, const char *own_name,
				GError **error);

/* Every llvm-bolt-N on PATH, oldest first. */
GPtrArray *program_installed_bolts(void);

void program_free(Program *program);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Program, program_free)

/* Before version 20, BOLT looks for its runtime library beside an unresolved argv[0]. */
const char *program_name_for(const Program *program, const Arguments *arguments);

/* Whether BOLT under this argv[0] is another tool, which writes no binary. */
bool program_is_other_mode(const char *name);

void program_ask_version(Program *program, Supervisor *supervisor);
