#include "bolt/spelling.h"

#include <string.h>

bool spelling_matches(const Argument *argument, const char *pattern)
{
	size_t length = strcspn(pattern, "=");
	if (strlen(argument->name) != length || strncmp(argument->name, pattern, length) != 0)
		return false;
	return !pattern[length] || g_strcmp0(argument->value, pattern + length + 1) == 0;
}

const Respelling *spelling_for(const Argument *argument)
{
	for (const Respelling *row = argument->tool->respellings; row->flag; row++)
		if (spelling_matches(argument, row->flag))
			return row;
	return NULL;
}

bool spelling_is_refused_by(const Respelling *respelling, unsigned version)
{
	return version &&
	       (version < respelling->since || (respelling->until && version > respelling->until));
}

bool spelling_is_named_in(const Argument *argument, const char *complaint)
{
	g_autofree char *unknown = g_strdup_printf("Unknown command line argument '%s'",
						   (const char *)argument->words->pdata[0]);
	g_autofree char *option = g_strdup_printf("-%s option: ", argument->name);
	g_autofree char *value = g_strdup_printf("'%s'", argument->value ? argument->value : "");
	return strstr(complaint, unknown) ||
	       (strstr(complaint, option) && strstr(complaint, value));
}

const char *spelling_weaker(const Argument *argument, unsigned version)
{
	for (const Weakening *row = argument->tool->weakenings; row->flag; row++)
		if (argument_is_on(argument) && spelling_matches(argument, row->flag) &&
		    !spelling_matches(argument, row->weaker + 1) && version >= row->since)
			return row->weaker;
	return NULL;
}
