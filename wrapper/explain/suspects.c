#include "explain/suspects.h"

#include <string.h>

#include "bolt/function_names.h"
#include "bolt/spelling.h"

Suspect *suspect_new(const char *id, const char *cause, const char *remedy)
{
	Suspect *suspect = g_new0(Suspect, 1);
	*suspect = (Suspect){id, cause, remedy, LEVEL_ERROR, NULL, strings_new(), strings_new()};
	return suspect;
}

static void suspect_free(gpointer data)
{
	Suspect *suspect = data;
	g_free(suspect->url);
	g_ptr_array_unref(suspect->flags);
	g_ptr_array_unref(suspect->changes);
	g_free(suspect);
}

GPtrArray *suspects_new(void)
{
	return g_ptr_array_new_with_free_func(suspect_free);
}

static Suspect *suspect_of_finding(const Finding *finding)
{
	const Hazard *hazard = finding->hazard;
	Suspect *suspect = suspect_new(hazard->id, hazard->cause, hazard->remedy);
	g_autoptr(Strings) flags = finding_flag_texts(finding);
	strings_add_all(suspect->flags, flags);
	suspect->level = finding->level;
	suspect->url = hazard_url(hazard);
	return suspect;
}

static bool is_suspected(const GPtrArray *suspects, const char *id)
{
	for (guint i = 0; i < suspects->len; i++)
		if (g_str_equal(((const Suspect *)suspects->pdata[i])->id, id))
			return true;
	return false;
}

/* For a log without its command. */
static Command *refused_options(const Strings *errors)
{
	g_autoptr(Strings) words = strings_new();
	for (guint i = 0; i < errors->len; i++) {
		const char *error = errors->pdata[i];
		g_autofree char *unknown = text_capture(error, "line argument '(.+?)'");
		g_autofree char *name = text_capture(error, "for the -?(-\\S+) option");
		g_autofree char *value = text_capture(error, " option: .*?'(.*?)'");
		if (unknown)
			strings_add(words, unknown);
		else if (name && value)
			strings_addf(words, "%s=%s", name, value);
	}
	return command_parse_text(words, &bolt_tool);
}

static void add_spellings(Suspect *suspect, const Command *command, const Strings *errors)
{
	g_autofree char *complaint = strings_join(errors, "\n");
	g_autoptr(Command) refused = command ? NULL : refused_options(errors);
	const Arguments *arguments = command ? command->arguments : refused->arguments;
	for (guint i = 0; i < arguments->len; i++) {
		const Argument *flag = arguments->pdata[i];
		bool is_refused = *flag->name && spelling_is_named_in(flag, complaint);
		const Respelling *respelling = is_refused ? spelling_for(flag) : NULL;
		if (!respelling)
			continue;
		strings_add(suspect->flags, flag->text);
		if (!respelling->replacement)
			strings_addf(suspect->changes, "%s needs BOLT %u or later", flag->text,
				     respelling->since);
		else if (*respelling->replacement)
			strings_addf(suspect->changes, "for %s, write %s", flag->text,
				     respelling->replacement);
		else
			strings_addf(suspect->changes, "drop %s", flag->text);
	}
}

static void add_skips(Suspect *suspect, const Strings *functions)
{
	g_autoptr(Strings) patterns = strings_new();
	for (guint i = 0; i < functions->len; i++)
		g_ptr_array_add(patterns, function_pattern(functions->pdata[i]));
	g_autofree char *list = strings_join(patterns, ",");
	g_autofree char *flag = g_strconcat("-skip-funcs=", list, NULL);
	g_autofree char *word = shell_word(flag);
	if (functions->len)
		strings_addf(suspect->changes, "add %s", word);
}

static void add_stripped_symbols(Suspect *suspect, const Command *command, const Strings *functions)
{
	g_autoptr(Strings) words = strings_from((const char *[]){"objcopy", NULL});
	for (guint i = 0; i < functions->len; i++) {
		const char *name = functions->pdata[i];
		strings_addf(words, "--strip-symbol=%.*s", (int)strcspn(name, "/"), name);
	}
	const char *input = command && command->input ? command->input : "INPUT";
	strings_add(words, input);
	strings_addf(words, "%s.copy", input);
	g_autofree char *line = shell_line(words);
	if (functions->len)
		strings_addf(suspect->changes, "with no rebuild, give BOLT a copy: %s", line);
}

/* NULL when the row is a hazard's that the version, the machine or the flags rule out. */
static Suspect *suspect_of_message(const Message *message, const Clues *clues, Statement said)
{
	g_autoptr(Finding) finding =
		message->cause ? NULL : hazard_consider(hazard_named(message->id), clues);
	if (!message->cause && !finding)
		return NULL;
	Suspect *suspect = finding ? suspect_of_finding(finding)
				   : suspect_new(message->id, message->cause, message->remedy);
	if (message->skips)
		add_skips(suspect, said.functions);
	if (g_str_equal(message->id, "cold-fragments"))
		add_stripped_symbols(suspect, clues->command, said.functions);
	if (g_str_equal(message->id, "flag-of-other-version")) {
		add_spellings(suspect, clues->command, said.errors);
		if (!suspect->flags->len)
			g_clear_pointer(&suspect, suspect_free);
	}
	return suspect;
}

static bool any_matches(const Message *message, const Strings *errors)
{
	for (guint i = 0; i < errors->len; i++)
		if (text_has_one_of(errors->pdata[i], message->texts))
			return true;
	return false;
}

static void suspect_by_table(Suspicion *suspicion, const Clues *clues, Statement said, bool asserts)
{
	size_t count = 0;
	const Message *table = asserts ? assertion_table(&count) : message_table(&count);
	GPtrArray *suspects = suspicion->suspects;
	for (const Message *row = table; row < table + count; row++) {
		if (((row->is_last_guess || asserts) && suspects->len) ||
		    is_suspected(suspects, row->id) ||
		    (row->machine && row->machine != clues->machine) ||
		    (row->needs_fdata && said.converts) || !any_matches(row, said.errors))
			continue;
		Suspect *suspect = suspect_of_message(row, clues, said);
		if (suspect && !suspects->len) {
			suspicion->place = row->place;
			suspicion->help = row->help;
			suspicion->flags = row->flags;
		}
		if (suspect)
			g_ptr_array_add(suspects, suspect);
	}
}

/* An assertion's text is source code, which may have any words. */
static Strings *messages_among(const Strings *errors, const Failure *failure)
{
	Strings *messages = strings_new();
	for (guint i = 0; i < errors->len; i++)
		if (!strstr(errors->pdata[i], "Assertion"))
			strings_add(messages, errors->pdata[i]);
	if (failure->kind == KIND_MEMORY)
		strings_add(messages, "out of memory");
	if (g_str_equal(failure->headline, "profile"))
		strings_add(messages, "invalid profile data detected");
	return messages;
}

Suspicion suspicion_of(const Clues *clues, Statement said)
{
	Kind kind = clues->failure->kind;
	Suspicion suspicion = {suspects_new(), AT_UNKNOWN,
			       kind == KIND_BAD_OUTPUT ? HELP_VERIFY : HELP_BISECT, NULL};
	g_autoptr(Strings) messages = messages_among(said.errors, clues->failure);
	suspect_by_table(&suspicion, clues, (Statement){messages, said.functions, said.converts},
			 false);
	/* Where BOLT has said what is wrong, the flags add nothing. */
	if (kind == KIND_ERROR || (suspicion.suspects->len && kind != KIND_MEMORY))
		return suspicion;

	g_autoptr(GPtrArray) findings = hazards_suspect(clues);
	for (guint i = 0; i < findings->len; i++)
		g_ptr_array_insert(suspicion.suspects, (int)i,
				   suspect_of_finding(findings->pdata[i]));
	if (kind == KIND_CRASH)
		suspect_by_table(&suspicion, clues, said, true);
	return suspicion;
}
