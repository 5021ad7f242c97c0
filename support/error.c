#include "support/error.h"

#include <errno.h>

bool fail(GError **error, const char *format, ...)
{
	va_list values;
	va_start(values, format);
	g_propagate_error(error, g_error_new_valist(GUARD_ERROR, 0, format, values));
	va_end(values);
	return false;
}

bool fail_errno(GError **error, const char *format, ...)
{
	const char *reason = g_strerror(errno);
	va_list values;
	va_start(values, format);
	g_autofree char *action = g_strdup_vprintf(format, values);
	va_end(values);
	return fail(error, "%s: %s", action, reason);
}
