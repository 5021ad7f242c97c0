#include "profiles/profile_subset.h"

#include <string.h>

#include "support/text.h"

#define GONE "[unknown]"
#define NAME "((?:\\\\.|[^\\s\\\\])+)"

typedef struct {
	const ProfileSubset *subset;
	GRegex *name; /* Its first group leads up to a name, which is the second. */
	bool is_yaml;
	bool has_known_name, has_record;
	GString *copy;
} Copier;

static gboolean put_name(const GMatchInfo *match, GString *line, gpointer data)
{
	Copier *copier = data;
	g_auto(GStrv) parts = g_match_info_fetch_all(match);
	g_autofree char *old = copier->is_yaml
				       ? text_capture(parts[2], "^'?(.*?)(?:\\(\\*\\d+\\))?'?$")
				       : text_replace(parts[2], "\\ ", " ");
	const char *new = old ? g_hash_table_lookup(copier->subset->names, old) : NULL;
	copier->has_known_name |= new != NULL;
	g_string_append(line, parts[1]);
	if (new &&g_str_equal(new, old))
		g_string_append(line, parts[2]);
	else
		g_string_append_printf(line, copier->is_yaml ? "'%s'" : "%s", new ? new : GONE);
	return FALSE;
}

/* BOLT refuses a profile with no record, so the first one stays even if its functions are gone. */
static void copy_item(Copier *copier, const char *text, size_t size, bool is_record, bool is_needed)
{
	const ProfileSubset *subset = copier->subset;
	copier->has_known_name = false;
	g_autofree char *renamed = memchr(text, 0, size)
					   ? NULL
					   : g_regex_replace_eval(copier->name, text, (gssize)size,
								  0, 0, put_name, copier, NULL);
	if (is_record && !copier->has_known_name && copier->has_record)
		return;
	copier->has_record |= is_record;
	if (is_needed || !subset->keeps || subset->keeps(subset->data))
		g_string_append_len(copier->copy, renamed ? renamed : text,
				    renamed ? -1 : (gssize)size);
}

static void copy_fdata(Copier *copier, const char *at, const char *end)
{
	g_autoptr(GRegex) name = copier->name = g_regex_new(
		"(^\\W*[0-5][ \\t]+|\\G[ \\t]+\\w+[ \\t]+[0-5][ \\t]+(?!\\d+\\s*$))" NAME,
		G_REGEX_RAW, 0, NULL);
	g_autoptr(GRegex) record =
		g_regex_new("^(?:[0-5] " NAME
			    " [[:xdigit:]]+ (?:[0-5] (?1) [[:xdigit:]]+ (?:\\d+ )?)?)\\d+\\r?\\n",
			    G_REGEX_RAW, 0, NULL);
	while (at < end) {
		const char *newline = memchr(at, '\n', (size_t)(end - at));
		size_t size = (size_t)((newline ? newline + 1 : end) - at);
		copy_item(copier, at, size,
			  g_regex_match_full(record, at, (gssize)size, 0, 0, NULL, NULL), false);
		at += size;
	}
}

/* The header's name of the binary counts as that of a function that is gone. */
static void copy_yaml(Copier *copier, const char *at, const char *end)
{
	static const char function[] = "\n  - name:", last[] = "\n...";
	g_autoptr(GRegex) name = copier->name =
		g_regex_new("(\\b(?:name|build-id): +)('[^'\\n]*'|\\S+)", G_REGEX_RAW, 0, NULL);
	while (at < end) {
		bool is_function = end - at > (ptrdiff_t)strlen(function) &&
				   memcmp(at, function, strlen(function)) == 0;
		const char *next =
			memmem(at + 1, (size_t)(end - at - 1), function, strlen(function));
		next = next ? next : memmem(at + 1, (size_t)(end - at - 1), last, strlen(last));
		copy_item(copier, at, (size_t)((next ? next : end) - at), is_function,
			  !is_function);
		at = next ? next : end;
	}
}

bool profile_write_subset(const char *path, const char *copy_path, const ProfileSubset *subset,
			  GError **error)
{
	g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, NULL);
	g_autoptr(GString) copy = g_string_new(NULL);
	Copier copier = {subset, .is_yaml = profile_format(path) == PROFILE_YAML, .copy = copy};
	if (!file)
		return false;
	const char *start = g_mapped_file_get_contents(file);
	if (start)
		(copier.is_yaml ? copy_yaml : copy_fdata)(&copier, start,
							  start + g_mapped_file_get_length(file));
	return !copy_path || g_file_set_contents_full(copy_path, copy->str, (gssize)copy->len,
						      G_FILE_SET_CONTENTS_NONE, 0600, error);
}
