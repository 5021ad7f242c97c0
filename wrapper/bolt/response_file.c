#include "bolt/response_file.h"

#include <string.h>
#include <unistd.h>

#include "support/error.h"
#include "support/files.h"

enum { BYTES_PER_FILE = 1024 }; /* What opening a file counts, so that tiny ones add up too. */

typedef struct {
	Strings *words;
	Strings *open_files;
	size_t bytes;
	bool circular;
} Expansion;

static void end_word(Strings *words, GString *word)
{
	if (word->len)
		strings_add(words, word->str);
	g_string_truncate(word, 0);
}

Strings *response_split(const char *text, size_t size)
{
	Strings *words = strings_new();
	g_autoptr(GString) word = g_string_new(NULL);
	char quote = 0;
	for (size_t i = 0; i < size; i++) {
		char byte = text[i];
		if (byte == '\\' && i + 1 < size)
			g_string_append_c(word, text[++i]);
		else if (quote && byte == quote)
			quote = 0;
		else if (!quote && (byte == '"' || byte == '\''))
			quote = byte;
		else if (!quote && (byte == ' ' || byte == '\t' || byte == '\r' || byte == '\n'))
			end_word(words, word);
		else
			g_string_append_c(word, byte);
	}
	end_word(words, word);
	return words;
}

char *response_join(const Strings *words)
{
	GString *text = g_string_new(NULL);
	for (guint i = 0; i < words->len; i++) {
		g_string_append_c(text, '"');
		for (const char *byte = words->pdata[i]; *byte; byte++) {
			if (*byte == '"' || *byte == '\\')
				g_string_append_c(text, '\\');
			g_string_append_c(text, *byte);
		}
		g_string_append(text, "\"\n");
	}
	return g_string_free(text, FALSE);
}

static bool is_expandable(Expansion *expansion, const char *word)
{
	const char *path = word + 1;
	if (word[0] != '@' || access(path, R_OK) || g_file_test(path, G_FILE_TEST_IS_DIR))
		return false;
	for (guint i = 0; i < expansion->open_files->len; i++) {
		if (file_is_same(path, expansion->open_files->pdata[i])) {
			expansion->circular = true;
			return false;
		}
	}
	return true;
}

static bool expand(Expansion *expansion, const Strings *words, GError **error)
{
	for (guint i = 0; i < words->len; i++) {
		const char *word = words->pdata[i];
		if (!is_expandable(expansion, word)) {
			strings_add(expansion->words, word);
			continue;
		}
		if (expansion->open_files->len == RESPONSE_NESTING_LIMIT)
			return fail(error,
				    "%s is nested deeper than the limit of %d response files", word,
				    RESPONSE_NESTING_LIMIT);
		g_autoptr(GString) text = file_read_text(word + 1, RESPONSE_BYTES_LIMIT, error);
		if (!text)
			return false;
		expansion->bytes += text->len + BYTES_PER_FILE;
		if (expansion->bytes > RESPONSE_BYTES_LIMIT)
			return fail(
				error,
				"with %s, response files add up to more than the limit of %d MiB",
				word, RESPONSE_BYTES_LIMIT >> 20);
		g_autoptr(Strings) inner = response_split(text->str, text->len);
		strings_add(expansion->open_files, word + 1);
		if (!expand(expansion, inner, error))
			return false;
		g_ptr_array_remove_index(expansion->open_files, expansion->open_files->len - 1);
	}
	return true;
}

Strings *response_expand(const Strings *words, bool *circular, GError **error)
{
	g_autoptr(Strings) expanded = strings_new();
	g_autoptr(Strings) open_files = strings_new();
	Expansion expansion = {expanded, open_files, 0, false};
	if (!expand(&expansion, words, error))
		return NULL;
	*circular = expansion.circular;
	return g_steal_pointer(&expanded);
}
