#include "support/text.h"

#include <string.h>

Strings *strings_new(void)
{
	return g_ptr_array_new_with_free_func(g_free);
}

Strings *strings_from(const char *const *vector)
{
	Strings *strings = strings_new();
	for (; *vector; vector++)
		strings_add(strings, *vector);
	return strings;
}

Strings *strings_after(const Strings *strings, guint count)
{
	Strings *rest = strings_new();
	for (guint i = count; i < strings->len; i++)
		strings_add(rest, strings->pdata[i]);
	return rest;
}

void strings_add(Strings *strings, const char *text)
{
	g_ptr_array_add(strings, g_strdup(text));
}

void strings_addf(Strings *strings, const char *format, ...)
{
	va_list values;
	va_start(values, format);
	g_ptr_array_add(strings, g_strdup_vprintf(format, values));
	va_end(values);
}

void strings_add_all(Strings *strings, const Strings *more)
{
	for (guint i = 0; i < more->len; i++)
		strings_add(strings, more->pdata[i]);
}

void strings_add_unique(Strings *strings, const char *text)
{
	if (!strings_contain(strings, text))
		strings_add(strings, text);
}

bool strings_contain(const Strings *strings, const char *text)
{
	return g_ptr_array_find_with_equal_func((Strings *)strings, text, g_str_equal, NULL);
}

bool strings_equal(const Strings *a, const Strings *b)
{
	bool are_equal = a->len == b->len;
	for (guint i = 0; are_equal && i < a->len; i++)
		are_equal = g_str_equal(a->pdata[i], b->pdata[i]);
	return are_equal;
}

GHashTable *strings_as_set(const Strings *strings)
{
	GHashTable *set = g_hash_table_new(g_str_hash, g_str_equal);
	for (guint i = 0; i < strings->len; i++)
		g_hash_table_add(set, strings->pdata[i]);
	return set;
}

char **strings_vector(Strings *strings)
{
	g_ptr_array_add(strings, NULL);
	g_ptr_array_steal_index(strings, strings->len - 1);
	return (char **)strings->pdata;
}

char *strings_join(const Strings *strings, const char *separator)
{
	GString *joined = g_string_new(NULL);
	for (guint i = 0; i < strings->len; i++)
		g_string_append(g_string_append(joined, i ? separator : ""), strings->pdata[i]);
	return g_string_free(joined, FALSE);
}

char *strings_summary(const Strings *strings, guint most)
{
	GString *summary = g_string_new(NULL);
	for (guint i = 0; i < MIN(strings->len, most); i++)
		g_string_append_printf(summary, "%s%s", i ? ", " : "", (char *)strings->pdata[i]);
	if (strings->len > most)
		g_string_append_printf(summary, " and %u more", strings->len - most);
	return g_string_free(summary, FALSE);
}

GVariant *strings_to_variant(const Strings *strings)
{
	return g_variant_new_bytestring_array((const char *const *)strings->pdata, strings->len);
}

Strings *strings_from_variant(GVariant *variant)
{
	g_autofree const char **vector = g_variant_get_bytestring_array(variant, NULL);
	return strings_from(vector);
}

char *shell_word(const char *word)
{
	size_t plain = strspn(word, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "@%+=:,./_-");
	return *word && !word[plain] ? g_strdup(word) : g_shell_quote(word);
}

char *shell_line(const Strings *words)
{
	g_autoptr(Strings) quoted = strings_new();
	for (guint i = 0; i < words->len; i++)
		g_ptr_array_add(quoted, shell_word(words->pdata[i]));
	return strings_join(quoted, " ");
}

char *text_printable(const char *text)
{
	GString *printable = g_string_new(NULL);
	while (*text) {
		gunichar character = g_utf8_get_char_validated(text, -1);
		bool noncharacter =
			(character & 0xfffe) == 0xfffe; /* XML has no place for these. */
		if (!g_unichar_validate(character) || g_unichar_iscntrl(character) ||
		    noncharacter) {
			g_string_append_printf(printable, "\\x%02x", (unsigned char)*text++);
			continue;
		}
		g_string_append_unichar(printable, character);
		text = g_utf8_next_char(text);
	}
	return g_string_free(printable, FALSE);
}

const char *text_encoding(const char *bytes, size_t size)
{
	if (size >= 2 && memcmp(bytes, "\xff\xfe", 2) == 0)
		return "UTF-16LE";
	return size >= 2 && memcmp(bytes, "\xfe\xff", 2) == 0 ? "UTF-16BE" : NULL;
}

size_t text_mark_length(const char *text)
{
	static const char mark[] = "\xef\xbb\xbf";
	return g_str_has_prefix(text, mark) ? strlen(mark) : 0;
}

void text_decode(GString *bytes)
{
	/* Not g_convert, since a static program cannot load iconv's modules. */
	const char *encoding = text_encoding(bytes->str, bytes->len);
	glong read = 0, size = 0, count = encoding ? (glong)(bytes->len / 2) : 0;
	g_autofree gunichar2 *units = g_memdup2(bytes->str, count * sizeof *units);
	for (glong i = count; i-- > 0;)
		units[i] = g_str_has_suffix(encoding, "BE") ? GUINT16_FROM_BE(units[i])
							    : GUINT16_FROM_LE(units[i]);
	g_autofree char *text = units ? g_utf16_to_utf8(units, count, &read, &size, NULL) : NULL;
	if (text && read + 1 >= count)
		g_string_append_len(g_string_truncate(bytes, 0), text, size);
	g_string_erase(bytes, 0, (gssize)text_mark_length(bytes->str));
}

void text_append_to_tail(GString *tail, const char *bytes, size_t size, size_t limit)
{
	size_t start = tail->len;
	g_string_append_len(tail, bytes, (gssize)size);
	for (size_t i = start; i < tail->len; i++)
		if (!tail->str[i])
			tail->str[i] = ' ';
	if (tail->len > limit)
		g_string_erase(tail, 0, (gssize)(tail->len - limit));
}

Strings *text_last_lines(const char *text, guint count)
{
	Strings *last = strings_new();
	g_auto(GStrv) lines = g_strsplit_set(text, "\r\n", -1);
	for (guint i = g_strv_length(lines); i-- > 0 && last->len < count;)
		if (*g_strchomp(g_strdelimit(lines[i], "\t", ' ')))
			g_ptr_array_insert(last, 0, g_strdup(lines[i]));
	return last;
}

Strings *text_wrap(const char *text, glong width)
{
	Strings *lines = strings_new();
	while (g_utf8_strlen(text, -1) > width) {
		const char *end = g_utf8_offset_to_pointer(text, width);
		const char *space = memrchr(text + 1, ' ', (size_t)(end - text));
		g_ptr_array_add(lines, g_strndup(text, (size_t)((space ? space : end) - text)));
		text = space ? space + 1 : end;
	}
	strings_add(lines, text);
	return lines;
}

char *text_replace(const char *text, const char *old, const char *replacement)
{
	if (!*old)
		return g_strdup(text);
	g_auto(GStrv) pieces = g_strsplit(text, old, -1);
	return g_strjoinv(replacement, pieces);
}

const char *text_after(const char *text, const char *marker)
{
	const char *found = strstr(text, marker);
	return found ? found + strlen(marker) : NULL;
}

bool text_has_any(const char *text, const char *const *markers)
{
	for (; *markers; markers++)
		if (strstr(text, *markers))
			return true;
	return false;
}

bool text_has_one_of(const char *text, const char *markers)
{
	size_t size = strlen(text);
	for (const char *marker = markers; *marker; marker += *marker == '|') {
		size_t length = strcspn(marker, "|");
		if (memmem(text, size, marker, length))
			return true;
		marker += length;
	}
	return false;
}

/* Patterns are literals, and some run on every line of a log. */
static const GRegex *compiled(const char *pattern)
{
	static GHashTable *known;
	if (!known)
		known = g_hash_table_new(g_str_hash, g_str_equal);
	GRegex *regex = g_hash_table_lookup(known, pattern);
	if (!regex) {
		regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
		g_hash_table_insert(known, g_strdup(pattern), regex);
	}
	return regex;
}

char *text_capture(const char *text, const char *pattern)
{
	g_autoptr(GMatchInfo) match = NULL;
	return g_regex_match(compiled(pattern), text, 0, &match) ? g_match_info_fetch(match, 1)
								 : NULL;
}

bool text_matches(const char *text, const char *pattern)
{
	return g_regex_match(compiled(pattern), text, 0, NULL);
}

char *text_unless_empty(const char *text)
{
	return text && *text ? g_strdup(text) : NULL;
}

void text_set(char **field, const char *text)
{
	char *copy = g_strdup(text);
	g_free(*field);
	*field = copy;
}
