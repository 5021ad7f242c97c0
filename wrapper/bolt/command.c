#include "bolt/command.h"

#include <string.h>

#include "analysis/elf/file.h"
#include "bolt/response_file.h"

typedef struct {
	Command *command;
	const Strings *words;
	guint next;
	guint last_plain_word;
	bool options_ended;
	bool consult_files;
} Parser;

static void argument_free(gpointer data)
{
	Argument *argument = data;
	g_ptr_array_unref(argument->words);
	g_free(argument->text);
	g_free(argument->name);
	g_free(argument->value);
	g_free(argument);
}

static bool is_option(const char *word)
{
	return word[0] == '-' && word[1];
}

static void add_word(Argument *argument, const char *word)
{
	strings_add(argument->words, word);
	g_free(argument->text);
	argument->text = strings_join(argument->words, " ");
}

static Argument *new_positional(const Command *command, const char *word)
{
	Argument *argument = g_new0(Argument, 1);
	argument->tool = command->tool;
	argument->words = strings_new();
	argument->name = g_strdup("");
	argument->value = g_strdup(word);
	argument->traits = FIXED | IS_LIST;
	add_word(argument, word);
	g_ptr_array_add(command->owned, argument);
	return argument;
}

static Argument *new_option(const Command *command, const char *word)
{
	Argument *argument = new_positional(command, word);
	const char *start = word + (word[1] == '-' ? 2 : 1);
	const char *equals = strchr(start, '=');
	g_autofree char *name = g_strndup(start, equals ? (size_t)(equals - start) : strlen(start));
	text_set(&argument->name, command->tool->unalias(name));
	text_set(&argument->value, equals ? equals + 1 : NULL);

	const FlagInfo *info = command->tool->flag_info(argument->name);
	argument->traits = info ? info->traits : IS_LIST;
	argument->pass = info ? info->pass : NULL;
	if (argument_is_gate(argument))
		argument->traits |= FIXED;
	return argument;
}

/* Decided without asking the tool, so that a healthy build runs it only once. */
static bool belongs_to_unknown_option(const Parser *parser, const char *word)
{
	if (!*word || is_option(word))
		return false;
	if (!parser->command->tool->rewrites)
		return parser->consult_files && !g_file_test(word, G_FILE_TEST_IS_REGULAR);
	if (parser->command->input_argument)
		return true; /* A value, or a second positional, which BOLT ignores. */
	return parser->next < parser->last_plain_word &&
	       (!parser->consult_files || elf_is_not_elf(word));
}

/* `-Xclang -load -Xclang x.so` is one option with its value. */
static void join_forwarded_value(Parser *parser, Argument *argument)
{
	const char *rest[] = {strings_at(parser->words, parser->next),
			      strings_at(parser->words, parser->next + 1)};
	if (argument->words->len != 2 || !is_option(argument->value) || !rest[0] || !rest[1] ||
	    !g_str_equal(rest[0], argument->words->pdata[0]) || is_option(rest[1]))
		return;
	add_word(argument, rest[0]);
	add_word(argument, rest[1]);
	parser->next += 2;
}

static Argument *parse_option(Parser *parser, const char *word)
{
	Argument *argument = new_option(parser->command, word);
	const char *following = strings_at(parser->words, parser->next);
	if (argument->value || !following)
		return argument;
	const FlagInfo *info = parser->command->tool->flag_info(argument->name);
	bool maybe_valued = !info || !g_str_equal(info->name, argument->name);
	if (argument->traits & TAKES_VALUE)
		argument->value = g_strdup(following);
	else if (!maybe_valued || !belongs_to_unknown_option(parser, following))
		return argument;
	add_word(argument, following);
	parser->next++;
	if (argument->value && !parser->command->tool->rewrites)
		join_forwarded_value(parser, argument);
	return argument;
}

static Argument *parse_argument(Parser *parser)
{
	Command *command = parser->command;
	const char *word = parser->words->pdata[parser->next++];
	if (!parser->options_ended && g_str_equal(word, "--")) {
		parser->options_ended = true;
		return new_positional(command, word);
	}
	if (!parser->options_ended && is_option(word))
		return parse_option(parser, word);
	Argument *positional = new_positional(command, word);
	if (!command->input_argument)
		command->input_argument = positional;
	if (!command->tool->rewrites)
		positional->traits |= READS_FILE;
	return positional;
}

static void mark_repeats(const Arguments *arguments)
{
	g_autoptr(GHashTable) last = g_hash_table_new(g_str_hash, g_str_equal);
	for (guint i = arguments->len; i-- > 0;) {
		Argument *argument = arguments->pdata[i];
		if (!*argument->name)
			continue;
		char *identity = argument->traits & IS_LIST ? argument->text : argument->name;
		argument->overridden_by = g_hash_table_lookup(last, identity);
		if (!argument->overridden_by)
			g_hash_table_insert(last, identity, argument);
	}
}

static const char *value_of(const Command *command, const char *name)
{
	const Argument *argument = arguments_find(command->arguments, name);
	return argument && argument->value && *argument->value ? argument->value : NULL;
}

/* Compilers and linkers, unlike BOLT, take `-oFILE`. */
static Strings *split_joined_output(const Strings *words)
{
	Strings *split = strings_new();
	for (guint i = 0; i < words->len; i++) {
		const char *word = words->pdata[i];
		bool joined =
			g_str_has_prefix(word, "-o") && !strchr(word, '=') && strpbrk(word, "./");
		if (joined)
			strings_add(split, "-o");
		strings_add(split, joined ? word + 2 : word);
	}
	return split;
}

static Command *parse(const Strings *given, Strings *expanded, const Tool *tool, bool consult_files)
{
	g_autoptr(Strings) words =
		tool->rewrites ? g_ptr_array_ref(expanded) : split_joined_output(expanded);
	Command *command = g_new0(Command, 1);
	command->tool = tool;
	command->given = strings_after(given, 0);
	command->arguments = g_ptr_array_new();
	command->owned = g_ptr_array_new_with_free_func(argument_free);

	Parser parser = {.command = command, .words = words, .consult_files = consult_files};
	for (guint i = 1; i < words->len; i++) {
		const char *word = words->pdata[i], *before = words->pdata[i - 1];
		const FlagInfo *info =
			is_option(before)
				? tool->flag_info(tool->unalias(before + strspn(before, "-")))
				: NULL;
		if (*word && !is_option(word) && !(info && (info->traits & TAKES_VALUE)))
			parser.last_plain_word = i;
	}
	while (parser.next < words->len)
		g_ptr_array_add(command->arguments, parse_argument(&parser));
	mark_repeats(command->arguments);
	command->input = command->input_argument ? command->input_argument->value : NULL;
	command->output = value_of(command, "o");
	command->profile = tool->rewrites ? value_of(command, "data") : NULL;
	return command;
}

Command *command_parse(const Strings *words, const Tool *tool, GError **error)
{
	bool circular = false;
	g_autoptr(Strings) expanded = response_expand(words, &circular, error);
	if (!expanded)
		return NULL;
	Command *command = parse(words, expanded, tool, true);
	command->circular = circular;
	return command;
}

Command *command_parse_text(const Strings *words, const Tool *tool)
{
	return parse(words, (Strings *)words, tool, false);
}

void command_free(Command *command)
{
	g_ptr_array_unref(command->given);
	g_ptr_array_unref(command->arguments);
	g_ptr_array_unref(command->owned);
	g_free(command);
}

const Argument *command_make(const Command *command, const char *word, const Argument *origin)
{
	for (guint i = command->owned->len; i-- > command->arguments->len;) {
		const Argument *made = command->owned->pdata[i];
		if (made->origin == origin && g_str_equal(made->text, word))
			return made;
	}
	Argument *argument = new_option(command, word);
	argument->origin = origin;
	if (!origin)
		argument->traits |= FIXED; /* A repair is not itself a suspect. */
	return argument;
}

void command_ensure_output(Command *command)
{
	if (command->output)
		return;
	Argument *output = new_option(command, "-o");
	output->value = g_strdup("a.out");
	add_word(output, output->value);
	/* After the input, since clang wants -cc1 first and lld wants -flavor first. */
	arguments_add_option(command->arguments, output);
	command->output = output->value;
}

bool command_writes_binary(const Command *command)
{
	return command->tool->rewrites && !arguments_enable(command->arguments, "aggregate-only");
}

bool command_reads_traces(const Command *command)
{
	return arguments_enable(command->arguments, "pa");
}

const Argument *arguments_find(const Arguments *arguments, const char *name)
{
	for (guint i = arguments->len; i-- > 0;)
		if (g_str_equal(((const Argument *)arguments->pdata[i])->name, name))
			return arguments->pdata[i];
	return NULL;
}

const Argument *arguments_find_text(const Arguments *arguments, const char *text)
{
	for (guint i = arguments->len; i-- > 0;)
		if (g_str_equal(((const Argument *)arguments->pdata[i])->text, text))
			return arguments->pdata[i];
	return NULL;
}

void arguments_add_option(Arguments *arguments, const Argument *option)
{
	guint place = 0;
	while (place < arguments->len &&
	       !g_str_equal(((const Argument *)arguments->pdata[place])->text, "--"))
		place++;
	g_ptr_array_insert(arguments, (gint)place, (gpointer)option);
}

bool argument_is_on(const Argument *argument)
{
	static const char *const off[] = {"0", "false", "False", "FALSE", "none", NULL};
	return argument && (!argument->value || !g_strv_contains(off, argument->value));
}

/* A gate's value is a limit, and 0 is the tightest. */
bool argument_is_gate(const Argument *argument)
{
	return (argument->traits & GATE) && !argument->overridden_by &&
	       ((argument->traits & TAKES_VALUE) || argument_is_on(argument));
}

bool argument_is_demand(const Argument *argument)
{
	if (argument->overridden_by || (argument->traits & KEEPS_DEBUG_INFO))
		return false;
	return argument->traits & (argument_is_on(argument) ? DEMAND : ON_BY_DEFAULT);
}

bool arguments_enable(const Arguments *arguments, const char *name)
{
	return argument_is_on(arguments_find(arguments, name));
}

bool arguments_have_trait(const Arguments *arguments, unsigned traits)
{
	for (guint i = 0; i < arguments->len; i++)
		if (((const Argument *)arguments->pdata[i])->traits & traits)
			return true;
	return false;
}

bool arguments_contain(const Arguments *arguments, const Argument *argument)
{
	return g_ptr_array_find((Arguments *)arguments, argument, NULL);
}

Strings *arguments_words(const Arguments *arguments)
{
	Strings *words = strings_new();
	for (guint i = 0; i < arguments->len; i++)
		strings_add_all(words, ((const Argument *)arguments->pdata[i])->words);
	return words;
}

Strings *arguments_texts(const Arguments *arguments)
{
	Strings *texts = strings_new();
	for (guint i = 0; i < arguments->len; i++)
		strings_add(texts, ((const Argument *)arguments->pdata[i])->text);
	return texts;
}

bool argument_is_searchable(const Argument *argument)
{
	return !(argument->traits & FIXED) && !argument->overridden_by;
}

bool argument_is_main_file(const Command *command, const Argument *argument)
{
	return argument == command->input_argument || g_str_equal(argument->name, "o") ||
	       (command->tool->rewrites && g_str_equal(argument->name, "data"));
}

void argument_add_with_value(const Argument *argument, const char *value, Strings *words)
{
	const char *first = argument->words->pdata[0];
	if (*argument->name && argument->words->len == 1) {
		strings_addf(words, "%.*s=%s", (int)strcspn(first, "="), first, value);
		return;
	}
	if (*argument->name)
		strings_add(words, first);
	strings_add(words, value);
}

const Argument *argument_as_given(const Argument *argument)
{
	while (argument->origin)
		argument = argument->origin;
	return argument;
}
