/* What the name of a C++ symbol says. It may end in BOLT's `/N`. */
#pragma once

#include <stdbool.h>

/* NULL unless it is C++. */
char *symbol_demangle(const char *name);

/* Whether it is a C++ constructor or destructor, of which no program can take the address. */
bool symbol_is_structor(const char *name);
