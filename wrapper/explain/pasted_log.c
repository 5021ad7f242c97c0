#include "explain/pasted_log.h"

#include <string.h>

enum { LINE_LIMIT = 1 << 16 }; /* Longer lines are read in pieces. */

/* Any run of: a timestamp, a counter or tag in brackets, Docker's step, a quote mark, a job name.
 */
#define PREFIXES                                                                                   \
	"^((?:\\s{0,8}(?:"                                                                         \
	"(?:\\d{4}-\\d\\d-\\d\\d[T ])?\\d\\d:\\d\\d:\\d\\d[.,\\d]*(?:Z|[+-]\\d\\d:?\\d\\d)?"       \
	"(?: \\d\\d[OE]\\+?)?"                                                                     \
	"|\\[[^\\]]{1,60}\\]|#\\d+ \\d+\\.\\d+|[>+|]+|# \\||[\\w.-]{1,40} *[>|]|DEBUG: "           \
	"?|##\\[\\w+\\]"                                                                           \
	")(?: |$)){1,6})"

static const struct {
	const char *name, *text;
} entities[] = {{"&lt;", "<"},	       {"&gt;", ">"},	{"&quot;", "\""},  {"&apos;", "'"},
		{"&amp;", "&"},	       {"&nbsp;", " "}, {"\xc2\xa0", " "}, {"\xe2\x80\x98", "'"},
		{"\xe2\x80\x99", "'"}, {"<pre>", ""},	{"</pre>", ""},	   {"<code>", ""},
		{"</code>", ""},       {"<br>", ""},	{"<br/>", ""}};

/* The length of a terminal escape sequence, raw or as a viewer shows it, or 0. */
static size_t escape_length(const char *at)
{
	static const char *const introducers[] = {"\x1b[",  "^[[",  "\\033[",
						  "\\x1b[", "\\e[", "\xe2\x90\x9b["};
	for (size_t i = 0; i < G_N_ELEMENTS(introducers); i++) {
		if (!g_str_has_prefix(at, introducers[i]))
			continue;
		size_t length = strlen(introducers[i]);
		length += strspn(at + length, "0123456789;?");
		return g_ascii_isalpha(at[length]) ? length + 1 : 0;
	}
	return 0;
}

/* Appends what stands at `at`, decoded, and returns its length. */
static size_t decode_one(const char *at, GString *line)
{
	size_t escape = escape_length(at);
	if (escape)
		return escape;
	for (size_t i = 0; i < G_N_ELEMENTS(entities); i++) {
		if (g_str_has_prefix(at, entities[i].name)) {
			g_string_append(line, entities[i].text);
			return strlen(entities[i].name);
		}
	}
	if (g_str_has_prefix(at, "&#")) {
		char *end = NULL;
		bool hex = at[2] == 'x' || at[2] == 'X';
		guint64 code = g_ascii_strtoull(at + 2 + hex, &end, hex ? 16 : 10);
		if (*end == ';' && code && code < 0x110000) {
			g_string_append_unichar(line, (gunichar)code);
			return (size_t)(end - at) + 1;
		}
	}
	g_string_append_c(line, *at);
	return 1;
}

static void clean(const char *raw, GString *line)
{
	g_string_truncate(line, 0);
	while (*raw) {
		size_t plain = strcspn(raw, "\x1b^\\&<\xc2\xe2");
		g_string_append_len(line, raw, (gssize)plain);
		raw += plain;
		if (*raw)
			raw += decode_one(raw, line);
	}
	g_autofree char *prefixes = text_capture(line->str, PREFIXES);
	if (prefixes)
		g_string_erase(line, 0, (gssize)strlen(prefixes));
}

/* Whether a shell's backslash, a terminal or a mail program has broken one line in two. */
static bool continues(const GString *line, const char *next)
{
	enum { NARROW = 60, WIDE = 400, ASSERTION_LIMIT = 2000, JOINED_LIMIT = 1 << 20 };
	const char *text = line->str;
	if (!line->len || !*next || line->len > JOINED_LIMIT || strstr(next, "BOLT-"))
		return false;
	if (text[line->len - 1] == '\\')
		return true;
	if (*next == '-')
		return text_matches(next, "^--?[a-z]") &&
		       text_matches(text, "^(?!BOLT|PERF).{0,999}?bolt\\S* ");
	if (line->len < ASSERTION_LIMIT && !strchr("#$`", *next) && !strstr(text, "failed") &&
	    text_matches(text, "Assertion(?: [`']|$)|^\\S*bolt\\S*:(?:$| \\S+:\\d+:)"))
		return true;
	return line->len >= NARROW && line->len < WIDE && strstr(text, "BOLT-ERROR") &&
	       !strchr(".!", text[line->len - 1]) &&
	       text_matches(text, " (?:in|for|of|to|the|a|is|at|address|function|input)$");
}

void pasted_log_read(const char *text, size_t size, void (*visit)(const char *line, void *context),
		     void *context)
{
	const char *at = text, *end = at + size;
	g_autoptr(GString) piece = g_string_new(NULL);
	g_autoptr(GString) line = g_string_new(NULL);
	while (at < end) {
		size_t length = 0;
		while (at + length < end && length < LINE_LIMIT && !strchr("\r\n", at[length]))
			length++;
		g_autofree char *raw = g_strndup(at, length);
		clean(raw + text_mark_length(raw), piece);
		const char *next = g_strstrip(piece->str);
		if (continues(line, next)) {
			g_string_truncate(line, line->len - (line->str[line->len - 1] == '\\'));
			g_string_append_printf(line, " %s", next);
		} else {
			if (line->len || *next) /* Of several blank lines, one. */
				visit(line->str, context);
			g_string_assign(line, next);
		}

		at += length;
		while (at + 1 < end && at[0] == '\r' && (at[1] == '\r' || at[1] == '\n'))
			at++;
		at += length < LINE_LIMIT;
	}
	visit(line->str, context);
}
