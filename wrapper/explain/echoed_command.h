/* Commands of BOLT's tools, as shells, build systems and people show them. */
#pragma once

#include "support/text.h"

/* The commands in a line, each as Strings with the program first; NULL when it has none. */
GPtrArray *echoed_commands(const char *line);

/* The words of a crash report's command, which LLVM joins without quoting; or NULL. */
Strings *dumped_command(const char *arguments);

/* "llvm-bolt" for /usr/bin/llvm-bolt-19. */
char *tool_of_program(const char *program);
