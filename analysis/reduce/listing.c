#include "analysis/reduce/listing.h"

#include "support/text.h"

enum { COLUMN = 52, MOST_LINES = 20000 };

static void add_routine(const Image *image, const Routine *routine, Strings *lines)
{
	strings_addf(lines, "%s:", image_symbol(image, routine->symbol)->name);
	for (uint64_t at = routine->address;
	     at - routine->address < routine->size && lines->len < MOST_LINES;) {
		const Span *island = span_holding(image->islands, at);
		Instruction instruction;
		if (!island && !image_decode(image, at, &instruction))
			break;
		g_autofree char *text =
			island ? g_strdup("(data)") : image_describe_instruction(image, at);
		strings_addf(lines, "  %s", text);
		at = island ? island->address + island->size : at + instruction.length;
	}
}

/* With its fragments. */
static Strings *lines_of_family(const Image *image, guint family)
{
	Strings *lines = strings_new();
	for (guint i = 0; image && i < image->routines->len; i++)
		if (g_array_index(image->routines, Routine, i).family == family)
			add_routine(image, &g_array_index(image->routines, Routine, i), lines);
	return lines;
}

static void add_row(GString *text, const char *left, const char *right)
{
	g_string_append_printf(text, "%-*s%s%s\n", right ? COLUMN : 0, left ? left : "",
			       right ? " | " : "", right ? right : "");
}

char *listing_of(const Image *input, const GArray *addresses, const Image *output)
{
	GString *text = g_string_new(NULL);
	g_autoptr(GHashTable) listed = g_hash_table_new(NULL, NULL);
	for (guint i = 0; i < addresses->len; i++) {
		const Routine *routine =
			image_routine_at(input, g_array_index(addresses, uint64_t, i));
		if (!routine || !g_hash_table_add(listed, GUINT_TO_POINTER(routine->family)))
			continue;
		g_autoptr(Strings) before = lines_of_family(input, routine->family);
		g_autoptr(Strings) after = lines_of_family(output, routine->family);
		if (text->len)
			g_string_append_c(text, '\n');
		else if (output)
			add_row(text, "The input", "The output");
		for (guint row = 0; row < MAX(before->len, after->len); row++)
			add_row(text, strings_at(before, row), strings_at(after, row));
	}
	return g_string_free(text, FALSE);
}
