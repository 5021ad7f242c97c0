#include "support/json.h"

#include <math.h>

json_t *json_text(const char *text)
{
	if (!text)
		return json_null();
	if (g_utf8_validate(text, -1, NULL))
		return json_string(text);
	g_autofree char *printable = text_printable(text);
	return json_string(printable);
}

json_t *json_taken_text(char *text)
{
	g_autofree char *owned = text;
	return json_text(owned);
}

json_t *json_strings(const Strings *strings)
{
	json_t *array = json_array();
	for (guint i = 0; strings && i < strings->len; i++)
		json_array_append_new(array, json_text(strings->pdata[i]));
	return array;
}

Strings *json_to_strings(const json_t *array)
{
	g_autoptr(Strings) strings = strings_new();
	for (size_t i = 0; i < json_array_size(array); i++) {
		if (!json_is_string(json_array_get(array, i)))
			return NULL;
		strings_add(strings, json_string_value(json_array_get(array, i)));
	}
	return !array || json_is_array(array) ? g_steal_pointer(&strings) : NULL;
}

json_t *json_measure(double value)
{
	return isfinite(value) ? json_real(value) : json_null();
}

json_t *json_count(guint64 count)
{
	return json_integer((json_int_t)MIN(count, G_MAXINT64));
}
