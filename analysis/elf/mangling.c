#include "analysis/elf/mangling.h"

#include <glib.h>
#include <string.h>

/* From the C++ runtime, which has no C header. */
char *cxa_demangle(const char *name, char *buffer, size_t *size,
		   int *status) __asm__("__cxa_demangle");

char *symbol_demangle(const char *name)
{
	int status = 0;
	g_autofree char *symbol = g_strndup(name, strcspn(name, "/"));
	return g_str_has_prefix(symbol, "_Z") ? cxa_demangle(symbol, NULL, NULL, &status) : NULL;
}

bool symbol_is_structor(const char *name)
{
	g_autofree char *demangled = symbol_demangle(name);
	g_autoptr(GString) outline = g_string_new(NULL);
	unsigned depth = 0;
	for (const char *at = demangled; at && *at; at++) {
		depth += strchr("<({[", *at) != NULL;
		if (!depth && *at != ' ')
			g_string_append_c(outline, *at);
		depth -= depth && strchr(">)}]", *at);
	}
	g_auto(GStrv) scopes = g_strsplit(outline->str, "::", -1);
	guint count = g_strv_length(scopes);
	return count > 1 && *scopes[count - 1] &&
	       (*scopes[count - 1] == '~' || g_str_equal(scopes[count - 1], scopes[count - 2]));
}
