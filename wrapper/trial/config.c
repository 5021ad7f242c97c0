#include "trial/config.h"

#include "bolt/function_names.h"

enum { LIST_LIMIT = 60000 }; /* Linux takes no argument over 128 KiB. */

Config *config_new(const Arguments *arguments)
{
	Config *config = g_rc_box_new0(Config);
	config->arguments = g_ptr_array_copy((Arguments *)arguments, NULL, NULL);
	config->skipped = strings_new();
	return config;
}

static Config *copy(const Config *config)
{
	Config *copied = config_new(config->arguments);
	strings_add_all(copied->skipped, config->skipped);
	copied->mends = config->mends;
	return copied;
}

Config *config_ref(const Config *config)
{
	return g_rc_box_acquire((Config *)config);
}

static void clear(gpointer config)
{
	g_ptr_array_unref(((Config *)config)->arguments);
	g_ptr_array_unref(((Config *)config)->skipped);
}

void config_unref(Config *config)
{
	g_rc_box_release_full(config, clear);
}

/* An earlier repeat goes with the flag that overrides it; left behind, it would take effect. */
static void remove_flag(Arguments *arguments, const Argument *flag)
{
	for (guint i = arguments->len; i-- > 0;) {
		const Argument *argument = arguments->pdata[i];
		if (argument == flag || argument->overridden_by == flag)
			g_ptr_array_remove_index(arguments, i);
	}
}

static void append_option(Arguments *arguments, const Argument *option)
{
	guint place = 0;
	while (place < arguments->len &&
	       !g_str_equal(((const Argument *)arguments->pdata[place])->text, "--"))
		place++;
	g_ptr_array_insert(arguments, (gint)place, (gpointer)option);
}

Config *config_keeping(const Config *config, const Arguments *flags)
{
	Config *result = copy(config);
	g_autoptr(Arguments) searchable = config_searchable(config);
	for (guint i = 0; i < searchable->len; i++)
		if (!arguments_contain(flags, searchable->pdata[i]))
			remove_flag(result->arguments, searchable->pdata[i]);
	return result;
}

Config *config_replacing(const Config *config, const Argument *flag, const Argument *replacement)
{
	Config *result = copy(config);
	guint place = 0;
	if (replacement && g_ptr_array_find(result->arguments, flag, &place))
		g_ptr_array_insert(result->arguments, (gint)place, (gpointer)replacement);
	remove_flag(result->arguments, flag);
	return result;
}

Config *config_respelling(const Config *config, Command *command, const Argument *flag,
			  const char *word)
{
	return config_replacing(config, flag, *word ? command_make(command, word, flag) : NULL);
}

Config *config_adding(const Config *config, const Argument *flag)
{
	Config *result = copy(config);
	append_option(result->arguments, flag);
	return result;
}

Config *config_skipping(const Config *config, const Strings *functions)
{
	Config *result = copy(config);
	strings_add_all(result->skipped, functions);
	return result;
}

Config *config_mending(const Config *config, Mend mend)
{
	Config *result = copy(config);
	result->mends |= 1U << mend;
	return result;
}

Arguments *config_searchable(const Config *config)
{
	Arguments *flags = g_ptr_array_new();
	for (guint i = 0; i < config->arguments->len; i++)
		if (argument_is_searchable(config->arguments->pdata[i]))
			g_ptr_array_add(flags, config->arguments->pdata[i]);
	return flags;
}

static Arguments *difference(const Arguments *these, const Arguments *those)
{
	Arguments *rest = g_ptr_array_new();
	for (guint i = 0; i < these->len; i++)
		if (!arguments_contain(those, these->pdata[i]))
			g_ptr_array_add(rest, these->pdata[i]);
	return rest;
}

Arguments *config_removed(const Config *config, const Command *command)
{
	return difference(command->arguments, config->arguments);
}

Arguments *config_added(const Config *config, const Command *command)
{
	return difference(config->arguments, command->arguments);
}

static void append_list(Arguments *arguments, Command *command, const char *option,
			const Strings *entries)
{
	g_autoptr(GString) word = g_string_new(NULL);
	for (guint i = 0; i < entries->len; i++) {
		g_string_append(word, word->len ? "," : option);
		g_string_append(word, entries->pdata[i]);
		if (word->len > LIST_LIMIT || i + 1 == entries->len) {
			append_option(arguments, command_make(command, word->str, NULL));
			g_string_truncate(word, 0);
		}
	}
}

Arguments *config_spell(const Config *config, Command *command, const Facts *facts)
{
	Arguments *arguments = g_ptr_array_copy(config->arguments, NULL, NULL);
	g_autoptr(Strings) entries = strings_new();
	if (!config->skipped->len || !facts || !functions_are_picked(arguments)) {
		for (guint i = 0; i < config->skipped->len; i++)
			g_ptr_array_add(entries, function_pattern(config->skipped->pdata[i]));
		append_list(arguments, command, "-skip-funcs=", entries);
		return arguments;
	}
	for (guint i = arguments->len; i-- > 0;)
		if (((const Argument *)arguments->pdata[i])->traits & PICKS_FUNCTIONS)
			g_ptr_array_remove_index(arguments, i);
	for (guint i = 0; i < facts->functions->len; i++)
		if (!strings_contain(config->skipped, facts_name(facts, i)))
			strings_add(entries, facts_name(facts, i));
	append_list(arguments, command, "-funcs-no-regex=", entries);
	return arguments;
}

/* Each argument is the place of one of the user's (or -1), and the word that stands for it. */
GVariant *config_to_variant(const Config *config, const Command *command)
{
	GVariantBuilder list;
	g_variant_builder_init(&list, G_VARIANT_TYPE("a(iay)"));
	for (guint i = 0; i < config->arguments->len; i++) {
		const Argument *argument = config->arguments->pdata[i];
		guint place = 0;
		bool given =
			g_ptr_array_find(command->arguments, argument_as_given(argument), &place);
		g_variant_builder_add(&list, "(i^ay)", given ? (gint32)place : -1,
				      given && !argument->origin ? "" : argument->text);
	}
	return g_variant_new("(a(iay)@aayu)", &list, strings_to_variant(config->skipped),
			     config->mends);
}

Config *config_from_variant(GVariant *variant, Command *command)
{
	g_autoptr(GVariantIter) list = NULL;
	g_autoptr(GVariant) skipped = NULL;
	g_autoptr(Arguments) arguments = g_ptr_array_new();
	guint32 mends = 0;
	gint32 place = 0;
	const char *word = NULL;
	g_variant_get(variant, "(a(iay)@aayu)", &list, &skipped, &mends);
	while (g_variant_iter_next(list, "(i^&ay)", &place, &word)) {
		const Argument *given = (guint32)place < command->arguments->len
						? command->arguments->pdata[place]
						: NULL;
		if (*word ? word[0] != '-' : !given)
			return NULL;
		g_ptr_array_add(arguments,
				(gpointer)(*word ? command_make(command, word, given) : given));
	}
	Config *config = config_new(arguments);
	g_autoptr(Strings) functions = strings_from_variant(skipped);
	strings_add_all(config->skipped, functions);
	config->mends = mends & ((1U << MEND_COUNT) - 1);
	return config;
}
