/* Debuggers and symbol servers find a file by its build ID, so a repaired output needs its own. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* The first half stays, and still tells the input. Doing it again changes nothing. Fails only when
 * the disk does. */
bool build_id_renew(const char *output, GError **error);
