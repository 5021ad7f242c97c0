#include "bolt/function_names.h"

#include <regex.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/elf/mangling.h"
#include "support/files.h"

#define REGEX_SPECIALS "\\^$.|?*+()[]{}"

struct FunctionMatcher {
	GHashTable *literals;
	GPtrArray *regexes;
};

char *function_pattern(const char *name)
{
	GString *pattern = g_string_new(NULL);
	for (; *name; name++) {
		if (strchr(REGEX_SPECIALS, *name))
			g_string_append_c(pattern, '\\');
		/* BOLT splits at every comma, however it is escaped. */
		g_string_append_c(pattern, *name == ',' ? '.' : *name);
	}
	return g_string_free(pattern, FALSE);
}

char *function_readable(const char *name)
{
	g_autofree char *demangled = symbol_demangle(name);
	return demangled ? g_strdup_printf("%s [%s]", name, demangled) : g_strdup(name);
}

char *functions_readable(const Strings *names)
{
	enum { SHOWN = 4 };
	g_autoptr(Strings) readable = strings_new();
	for (guint i = 0; i < names->len; i++)
		g_ptr_array_add(readable,
				i < SHOWN ? function_readable(names->pdata[i]) : g_strdup(""));
	return strings_summary(readable, SHOWN);
}

char *function_stem(const char *name)
{
	return g_strndup(name, *name ? 1 + strcspn(name + 1, "/.") : 0);
}

Strings *function_entries(const Arguments *arguments, unsigned trait, bool exact)
{
	Strings *entries = strings_new();
	for (guint i = 0; i < arguments->len; i++) {
		const Argument *argument = arguments->pdata[i];
		if (!(argument->traits & trait) || !!(argument->traits & EXACT_NAMES) != exact ||
		    !argument->value || argument->overridden_by)
			continue;
		bool in_file = argument->traits & READS_FILE;
		g_autoptr(GString) lines =
			in_file && g_file_test(argument->value, G_FILE_TEST_IS_REGULAR)
				? file_read(argument->value, G_MAXINT32, NULL)
				: NULL;
		if (in_file && !lines)
			continue;
		g_auto(GStrv) split = g_strsplit(in_file ? lines->str : argument->value,
						 in_file ? "\n" : ",", -1);
		for (char **entry = split; *entry; entry++)
			if (**entry)
				strings_add(entries, *entry);
	}
	return entries;
}

Strings *function_list_words(const char *option, const Strings *entries)
{
	enum { WORD_LIMIT = 60000 }; /* Linux takes no argument over 128 KiB. */
	Strings *words = strings_new();
	g_autoptr(GString) word = g_string_new(NULL);
	for (guint i = 0; i < entries->len; i++) {
		g_string_append(word, word->len ? "," : option);
		g_string_append(word, entries->pdata[i]);
		if (word->len > WORD_LIMIT || i + 1 == entries->len) {
			strings_add(words, word->str);
			g_string_truncate(word, 0);
		}
	}
	return words;
}

bool functions_are_picked(const Arguments *arguments)
{
	g_autoptr(Strings) patterns = function_entries(arguments, PICKS_FUNCTIONS, false);
	g_autoptr(Strings) names = function_entries(arguments, PICKS_FUNCTIONS, true);
	return patterns->len || names->len;
}

bool function_pattern_is_literal(const char *pattern)
{
	return !strpbrk(pattern, REGEX_SPECIALS);
}

static void regex_free(gpointer regex)
{
	regfree(regex);
	g_free(regex);
}

FunctionMatcher *function_matcher_new(const Strings *patterns, const Strings *exact)
{
	FunctionMatcher *matcher = g_new0(FunctionMatcher, 1);
	matcher->literals = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	matcher->regexes = g_ptr_array_new_with_free_func(regex_free);
	for (guint i = 0; exact && i < exact->len; i++)
		g_hash_table_add(matcher->literals, g_strdup(exact->pdata[i]));
	for (guint i = 0; i < patterns->len; i++) {
		const char *pattern = patterns->pdata[i];
		if (function_pattern_is_literal(pattern)) {
			g_hash_table_add(matcher->literals, g_strdup(pattern));
			continue;
		}
		/* BOLT adds no group, and ignores a pattern that does not compile. */
		g_autofree char *anchored = g_strconcat("^", pattern, "$", NULL);
		g_autofree regex_t *regex = g_new0(regex_t, 1);
		if (regcomp(regex, anchored, REG_EXTENDED | REG_NOSUB) == 0)
			g_ptr_array_add(matcher->regexes, g_steal_pointer(&regex));
	}
	return matcher;
}

void function_matcher_free(FunctionMatcher *matcher)
{
	g_hash_table_unref(matcher->literals);
	g_ptr_array_unref(matcher->regexes);
	g_free(matcher);
}

bool function_matcher_matches(const FunctionMatcher *matcher, const GPtrArray *names)
{
	for (guint i = 0; i < names->len; i++) {
		if (g_hash_table_contains(matcher->literals, names->pdata[i]))
			return true;
		for (guint r = 0; r < matcher->regexes->len; r++)
			if (regexec(matcher->regexes->pdata[r], names->pdata[i], 0, NULL, 0) == 0)
				return true;
	}
	return false;
}
