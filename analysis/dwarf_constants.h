/* Gives an output back the values of DW_FORM_implicit_const, which BOLT replaces with 0. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Edits `output` in place. `restored` counts the entries. */
bool dwarf_restore_constants(const char *input, const char *output, unsigned *restored,
			     GError **error);
