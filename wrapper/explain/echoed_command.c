#include "explain/echoed_command.h"

#include <string.h>

enum { CALLS_LIMIT = 16 };

#define CALL                                                                                       \
	"(?<![^\\s`'\"(])(?:[^\\s`'\"(=]{0,255}/"                                                  \
	")?(?:llvm-bolt|perf2bolt|merge-fdata)[\\w.-]{0,20}"                                       \
	"(?=['\"]?,?\\s)"

/* The shell's text of the command whose program is line[start..end). */
static char *command_text(const char *line, size_t start, size_t end)
{
	if (!start || !strchr("`'\"", line[start - 1]))
		return g_strdup(line + start);
	char quote = line[start - 1];
	if (line[end] != quote) {
		const char *close = strchrnul(line + start, quote);
		return g_strndup(line + start, (size_t)(close - line) - start);
	}
	if (quote == '`')
		return g_strdup(""); /* Only the name is code, so this is a sentence. */
	if (line[end + 1] != ',')
		return g_strdup(line + start - 1);

	/* A list of words, as Python prints one. */
	g_autofree char *list = g_strndup(line + start - 1, strcspn(line + start, "]") + 1);
	return text_replace(list, ", ", " ");
}

static bool is_redirection(const char *word)
{
	return strchr("<>", word[strspn(word, "12&")]) && word[strspn(word, "12&")];
}

static Strings *shell_words(const char *text)
{
	static const char *const endings[] = {"|", "|&", "||", "&&", "&", ";", "[at", NULL};
	g_auto(GStrv) split = NULL;
	Strings *words = strings_new();
	if (!g_shell_parse_argv(text, NULL, &split, NULL))
		return words;
	for (char **word = split; *word; word++) {
		if (g_strv_contains(endings, *word) || is_redirection(*word))
			break;
		bool is_last = g_str_has_suffix(*word, ";");
		if (**word)
			g_ptr_array_add(words, g_strndup(*word, strlen(*word) - is_last));
		if (is_last)
			break;
	}
	return words;
}

/* A sentence that starts with the tool's name has many plain words, and a command has one or two.
 */
static bool is_command(const Strings *words)
{
	unsigned plain = 0, paths = 0, options = 0;
	bool names_file = false;
	for (guint i = 1; i < words->len; i++) {
		const char *word = words->pdata[i], *before = words->pdata[i - 1];
		names_file |= text_matches(word, "^--?(?:o$|o=|data=)");
		if (*word == '-')
			options++;
		else if (*before != '-' || strchr(before, '='))
			*(strpbrk(word, "./*$@`)") ? &paths : &plain) += 1;
	}
	if (!words->len)
		return false;
	if (strstr(words->pdata[0], "merge-fdata"))
		return paths && !plain;
	unsigned inputs = strstr(words->pdata[0], "boltdiff") ? 2 : 1;
	return plain <= inputs && (names_file || (paths && !plain && options));
}

GPtrArray *echoed_commands(const char *line)
{
	static GRegex *call;
	if (!strstr(line, "bolt") && !strstr(line, "merge-fdata"))
		return NULL;
	if (!call)
		call = g_regex_new(CALL, G_REGEX_RAW, 0, NULL);

	g_autoptr(GPtrArray) commands =
		g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
	g_autoptr(GMatchInfo) match = NULL;
	g_regex_match(call, line, 0, &match);
	for (int i = 0; i < CALLS_LIMIT && g_match_info_matches(match); i++) {
		int start = 0, end = 0;
		g_match_info_fetch_pos(match, 0, &start, &end);
		g_autofree char *text = command_text(line, (size_t)start, (size_t)end);
		g_autoptr(Strings) words = shell_words(text);
		if (is_command(words))
			g_ptr_array_add(commands, g_steal_pointer(&words));
		g_match_info_next(match, NULL);
	}
	return commands->len ? g_steal_pointer(&commands) : NULL;
}

Strings *dumped_command(const char *arguments)
{
	g_auto(GStrv) split = g_strsplit(arguments, " ", -1);
	g_autoptr(Strings) words = strings_new();
	for (char **word = split; *word; word++)
		if (**word)
			strings_add(words, *word);
	return words->len ? g_steal_pointer(&words) : NULL;
}

char *tool_of_program(const char *program)
{
	g_autofree char *name = g_path_get_basename(program);
	char *tool = text_capture(name, "^(llvm-bolt(?:diff|-heatmap)?|perf2bolt|merge-fdata)");
	if (!tool)
		tool = text_capture(name, "^(.+?)-\\d+$");
	return tool ? tool : g_steal_pointer(&name);
}
