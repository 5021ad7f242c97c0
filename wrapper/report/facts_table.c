#include "report/facts_table.h"

#include <string.h>

enum { ENTRIES_SHOWN = 5 };

static char *render(const json_t *value, int depth);

/* At the top "5: 181"; inside a list, "main 400" and "21 too many fields". */
static char *render_object(const json_t *object, int depth)
{
	g_autoptr(Strings) parts = strings_new();
	const char *key = NULL;
	json_t *value = NULL;
	json_object_foreach((json_t *)object, key, value)
	{
		g_autofree char *text = render(value, depth + 1);
		if (depth)
			strings_addf(parts, parts->len ? "(%s)" : "%s", text);
		else
			strings_addf(parts, "%s: %s", key, text);
	}
	return strings_join(parts, depth ? " " : ", ");
}

static char *render(const json_t *value, int depth)
{
	g_autoptr(Strings) entries = strings_new();
	switch (json_typeof(value)) {
	case JSON_OBJECT:
		return render_object(value, depth);
	case JSON_ARRAY:
		for (size_t i = 0; i < json_array_size(value); i++)
			g_ptr_array_add(entries, render(json_array_get(value, i), depth + 1));
		return strings_summary(entries, ENTRIES_SHOWN);
	case JSON_STRING:
		return g_strdup(json_string_value(value));
	case JSON_INTEGER:
		return g_strdup_printf("%" JSON_INTEGER_FORMAT, json_integer_value(value));
	case JSON_REAL: /* Every real among the facts is a share. */
		return g_strdup_printf("%.1f%%", 100 * json_real_value(value));
	case JSON_NULL:
		return g_strdup("");
	default:
		return g_strdup(json_is_true(value) ? "yes" : "no");
	}
}

static void add_group(Strings *rows, const char *title, const json_t *group)
{
	const char *key = NULL;
	json_t *value = NULL;
	if (!json_is_object(group))
		strings_addf(rows, "  %-8s none", title);
	json_object_foreach((json_t *)group, key, value)
	{
		g_autofree char *label = g_strdelimit(g_strdup(key), "_", ' ');
		g_autofree char *text = render(value, 0);
		if (!*text || strcmp(text, "0") == 0)
			continue;
		strings_addf(rows, "  %-8s %-22s %s", title, label, text);
		title = "";
	}
}

Strings *facts_table(const json_t *facts)
{
	Strings *rows = strings_new();
	add_group(rows, "ELF", json_object_get(facts, "elf"));
	add_group(rows, "DWARF", json_object_get(facts, "dwarf"));
	add_group(rows, "profile", json_object_get(facts, "profile"));
	return rows;
}
