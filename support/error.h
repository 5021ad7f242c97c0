/* Errors that stop boltguard itself. They are printed once, and the status is 125. */
#pragma once

#include <glib.h>
#include <stdbool.h>

#define GUARD_ERROR g_quark_from_static_string("boltguard")

/* Both return false, so that `return fail(...)` reads well. */
bool fail(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* Appends ": " and what errno says. */
bool fail_errno(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);
