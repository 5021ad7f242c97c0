#include "run/invocation.h"

#include <string.h>
#include <sys/stat.h>

#include "analysis/elf/note.h"
#include "bolt/function_names.h"
#include "bolt/response_file.h"
#include "mend/mend.h"
#include "run/spool.h"
#include "support/error.h"
#include "support/files.h"

enum { WORD_LIMIT = 100000, LINE_LIMIT = 1000000 }; /* Below what execve() takes. */

typedef struct {
	const Session *session;
	const Trial *trial;
	const Setup *setup;
	Invocation *invocation;
	GError *error; /* The first. */
} Builder;

static char *make_folder(Builder *builder, const char *name)
{
	char *path = g_build_filename(builder->invocation->folder, name, NULL);
	if (mkdir(path, 0700) && !builder->error)
		fail_errno(&builder->error, "cannot create %s", path);
	return path;
}

static void write_file(Builder *builder, const char *name, const char *text)
{
	g_autofree char *path = g_build_filename(builder->invocation->folder, name, NULL);
	if (!builder->error)
		file_write(path, text, &builder->error);
}

/* The path that an argument gets in this trial, or NULL if it keeps its own. */
static char *redirect(const Builder *builder, const Argument *argument)
{
	const Command *command = builder->session->command;
	const Invocation *invocation = builder->invocation;
	if (!argument->value)
		return NULL;
	if (g_str_equal(argument->name, "o"))
		return g_strdup(invocation->output);
	if (argument == command->input_argument)
		return g_strdup(builder->setup->binary);
	if (argument_is_main_file(command, argument) && !argument->overridden_by)
		return g_strdup(builder->setup->profile);
	if (spool_given_name(argument))
		return g_strdup(argument->value);
	if (!(argument->traits & WRITES_FILE) || side_file_is_blocked(builder->session, argument))
		return NULL;

	bool is_log = g_str_equal(argument->name, "log-file");
	if (builder->trial->mode->is_real)
		return is_log && invocation->log_tap ? g_strdup(invocation->log_tap->path) : NULL;
	if (is_log) /* Emptied and not dropped, since a BOLT without the option must refuse it. */
		return g_strdup("");
	return side_file_is_folder(argument)
		       ? g_strdup(invocation->side_folder)
		       : g_build_filename(invocation->side_folder, argument->name, NULL);
}

static void write_selection(Builder *builder)
{
	const Facts *facts = builder->session->facts;
	g_autoptr(Strings) names = strings_new();
	for (guint i = 0; i < facts->functions->len; i++)
		if (trial_selects(builder->trial, i))
			strings_add(names, facts_name(facts, i));

	/* An empty file would select every function; a blank line selects none. */
	g_autofree char *lines = strings_join(names, "\n");
	g_autofree char *text = g_strconcat(lines, "\n", NULL);
	write_file(builder, "functions", text);
}

static void add_skip_lists(const Builder *builder, Strings *words)
{
	const Facts *facts = builder->session->facts;
	g_autoptr(Strings) patterns = strings_new();
	for (guint i = 0; i < facts->functions->len; i++)
		if (!trial_selects(builder->trial, i))
			g_ptr_array_add(patterns, function_pattern(facts_name(facts, i)));
	g_autoptr(Strings) lists = function_list_words("-skip-funcs=", patterns);
	strings_add_all(words, lists);
}

/* A list of names takes the place of the user's selection; skip lists add to it. */
static bool lists_names(const Trial *trial)
{
	return trial->only && !trial->by_skipping;
}

static void add_private_paths(const Builder *builder, Strings *words)
{
	const Arguments *arguments = builder->trial->plan->arguments;
	const Invocation *invocation = builder->invocation;
	if (arguments_enable(arguments, "update-debug-sections") &&
	    !arguments_find(arguments, "dwarf-output-path") && !invocation->leaves_dwo_in_place)
		strings_addf(words, "-dwarf-output-path=%s", invocation->side_folder);
	if (arguments_enable(arguments, "instrument") &&
	    !arguments_find(arguments, "instrumentation-file"))
		strings_addf(words, "-instrumentation-file=%s/profile", invocation->side_folder);
	if (lists_names(builder->trial))
		strings_addf(words, "-funcs-file-no-regex=%s/functions", invocation->folder);
	else if (builder->trial->only)
		add_skip_lists(builder, words);
}

static void add_observing_flags(const Builder *builder, Strings *words)
{
	const Session *session = builder->session;
	const Trial *trial = builder->trial;
	const Arguments *arguments = trial->plan->arguments;
	if (trial->verbose && !arguments_find(arguments, "v"))
		strings_add(words, "-v=1");

	builder->invocation->shows_emission = !trial->mode->keeps_output;
	if (builder->invocation->shows_emission)
		strings_add(words, "-keep-tmp"); /* For the line that it prints: see Emission. */

	bool has_profile = session->command->profile || arguments_find(arguments, "perfdata");
	if (trial->mode->measures && has_profile && session->writes_binary &&
	    !arguments_find(arguments, "dyno-stats"))
		strings_add(words, "-dyno-stats");

	/* A short jump from code that stays still reaches the old body of a function that moved,
	 * which would hide the new one from the test. Elsewhere the flag fails on small ones. */
	if (trial->only && trial->checks == CHECK_FILE_AND_TEST &&
	    session->facts->machine == EM_X86_64)
		strings_add(words, "-force-patch");
}

static Strings *build_arguments(const Builder *builder, const Arguments *spelled)
{
	const Trial *trial = builder->trial;
	Strings *words = strings_new();
	if (!trial->mode->is_real && builder->session->command->tool->rewrites) {
		add_private_paths(builder, words);
		if (!trial->plain)
			add_observing_flags(builder, words);
	}

	unsigned left_out = (trial->mode->is_real ? 0 : LITTERS) |
			    (trial->only ? JUDGES_THE_WHOLE : 0) |
			    (mends_withhold_debug_info(trial->plan->mends) ? KEEPS_DEBUG_INFO : 0) |
			    (lists_names(trial) ? SKIPS_FUNCTIONS | PICKS_FUNCTIONS : 0);
	for (guint i = 0; i < spelled->len; i++) {
		const Argument *argument = spelled->pdata[i];
		bool is_output = g_str_equal(argument->name, "o");
		if ((argument->traits & left_out) ||
		    (builder->invocation->keeps_symbols &&
		     g_str_equal(argument->name, "remove-symtab")) ||
		    (is_output && argument->overridden_by && builder->invocation->output))
			continue;
		g_autofree char *path = redirect(builder, argument);
		if (path)
			argument_add_with_value(argument, path, words);
		else
			strings_add_all(words, argument->words);
	}
	return words;
}

static bool is_too_long(const Strings *words)
{
	size_t total = 0;
	for (guint i = 0; i < words->len; i++) {
		size_t size = strlen(words->pdata[i]);
		total += size + 1 + sizeof(char *);
		if (size > WORD_LIMIT)
			return true;
	}
	return total > LINE_LIMIT;
}

/* Slashes that make the recorded line longer than the wanted one by whole steps of the note. */
static char *padding_for(const NoteMend *note, const Strings *words)
{
	g_autofree char *line = strings_join(words, " ");
	size_t recorded = strlen(line), wanted = strlen(note->wanted.arguments);
	if (!note->bolt->is_script) {
		recorded += strlen(note->recorded.program);
		wanted += strlen(note->wanted.program);
	}
	return g_strnfill((wanted - recorded) % ELF_NOTE_STEP, '/');
}

static Strings *spill_to_file(Builder *builder, const Strings *words)
{
	const Invocation *invocation = builder->invocation;
	g_autofree char *text = response_join(words);
	write_file(builder, "arguments", text);

	Strings *spilled = strings_new();
	strings_addf(spilled, "@%s/arguments", invocation->folder);
	g_autofree char *padding = padding_for(&invocation->note, spilled);
	g_ptr_array_set_size(spilled, 0);
	strings_addf(spilled, "@%s%s/arguments", invocation->folder, padding);
	return spilled;
}

static Strings *choose_arguments(Builder *builder)
{
	const Session *session = builder->session;
	Invocation *invocation = builder->invocation;
	g_autoptr(Arguments) spelled = plan_spell(builder->trial->plan, session->facts);
	g_autoptr(Strings) repaired = arguments_words(spelled);
	g_autoptr(Strings) own = arguments_words(session->command->arguments);
	invocation->note.wanted.arguments = strings_join(
		strings_equal(own, repaired) ? session->command->given : repaired, " ");

	g_autoptr(Strings) words = build_arguments(builder, spelled);
	if (is_too_long(words))
		return spill_to_file(builder, words);
	if (!invocation->output)
		return g_steal_pointer(&words);

	g_autofree char *padding = padding_for(&invocation->note, words);
	g_free(invocation->output);
	invocation->output =
		g_strconcat(invocation->folder, "/out/", padding, session->destination.name, NULL);
	return build_arguments(builder, spelled);
}

static char **build_environment(const Trial *trial, const char *temporary)
{
	char **environment = g_environ_setenv(g_get_environ(), NESTED_VARIABLE, "1", TRUE);
	if (!trial->mode->is_real || !arguments_enable(trial->plan->arguments, "keep-tmp"))
		environment = g_environ_setenv(environment, "TMPDIR", temporary, TRUE);
	if (trial->mode->is_shown)
		return environment;

	environment = g_environ_unsetenv(environment, "CLANG_CRASH_DIAGNOSTICS_DIR");
	/* The symbolizer adds the module offsets that a stack lacks where ptrace is refused. */
	return trial->mode->places
		       ? environment
		       : g_environ_setenv(environment, "LLVM_DISABLE_SYMBOLIZATION", "1", TRUE);
}

static void tap_log(const Builder *builder)
{
	const Argument *log = arguments_find(builder->trial->plan->arguments, "log-file");
	if (!log || !log->value || !*log->value || side_file_is_blocked(builder->session, log))
		return;
	builder->invocation->log_tap = log_tap_new(builder->invocation->folder);
	builder->invocation->log_file = log->value;
}

static const char *dwo_folder_of(const Builder *builder)
{
	const Argument *own = arguments_find(builder->trial->plan->arguments, "dwarf-output-path");
	bool stays =
		builder->trial->mode->is_real || (own ? side_file_is_blocked(builder->session, own)
						      : builder->invocation->leaves_dwo_in_place);
	return !stays				? builder->invocation->side_folder
	       : own && !side_file_is_root(own) ? own->value
						: NULL;
}

static void list_private_paths(Invocation *invocation, const Command *command, const Setup *setup)
{
	invocation->private_paths = strings_new();
	invocation->public_paths = strings_new();
	if (invocation->output && command->output) {
		strings_add(invocation->private_paths, invocation->output);
		strings_add(invocation->public_paths, command->output);
	}
	if (g_strcmp0(setup->binary, command->input) != 0) {
		strings_add(invocation->private_paths, setup->binary);
		strings_add(invocation->public_paths, command->input);
	}
	if (invocation->log_tap) {
		strings_add(invocation->private_paths, invocation->log_tap->path);
		strings_add(invocation->public_paths, invocation->log_file);
	}
	for (guint i = 0; i < command->arguments->len; i++) {
		const Argument *argument = command->arguments->pdata[i];
		if (!spool_given_name(argument))
			continue;
		strings_add(invocation->private_paths, argument->value);
		strings_add(invocation->public_paths, spool_given_name(argument));
	}
}

/* A launched shell would look a bare name up on PATH, where our own link may come first. */
static const char *choose_name(const Program *bolt, const Command *command, bool launched)
{
	const char *name = program_name_for(bolt, command->arguments);
	return launched && !strchr(name, '/') ? bolt->path : name;
}

Invocation *invocation_new(const Session *session, const Trial *trial, const Setup *setup,
			   GError **error)
{
	const Program *bolt = trial->bolt ? trial->bolt : session->bolt;
	g_autoptr(Invocation) invocation = g_new0(Invocation, 1);
	Builder builder = {session, trial, setup, invocation, NULL};
	invocation->folder = workspace_folder(session->workspace, error);
	if (!invocation->folder)
		return NULL;

	g_autofree char *temporary = make_folder(&builder, "tmp");
	g_autofree char *outputs = make_folder(&builder, "out");
	invocation->side_folder = make_folder(&builder, "side");
	if (!trial->mode->is_real || session->destination.kind <= DESTINATION_STREAM)
		invocation->output = g_build_filename(outputs, session->destination.name, NULL);
	invocation->scratch = g_build_filename(temporary, "edited", NULL);
	invocation->saved_map = g_build_filename(temporary, "addresses", NULL);
	invocation->keeps_symbols = invocation->output && session->writes_binary &&
				    session->settings->verify != VERIFY_BASIC &&
				    arguments_enable(trial->plan->arguments, "remove-symtab");
	if (lists_names(trial))
		write_selection(&builder);
	if (trial->mode->is_real)
		tap_log(&builder);
	else
		invocation->leaves_dwo_in_place = dwo_places_are_blocked(setup->dwo_places, bolt);

	invocation->dwo_folder = dwo_folder_of(&builder);

	NoteMend *note = &invocation->note;
	note->bolt = bolt;
	note->recorded.program = g_strdup(choose_name(bolt, session->command, setup->launched));
	note->wanted.program = g_strdup(bolt->name);
	invocation->argv = choose_arguments(&builder);
	note->recorded.arguments = strings_join(invocation->argv, " ");
	note->output = invocation->output;
	note->private_folder = invocation->folder;
	list_private_paths(invocation, session->command, setup);

	invocation->program = bolt->real_path;
	g_ptr_array_insert(invocation->argv, 0, g_strdup(note->recorded.program));
	invocation->environment = build_environment(trial, temporary);
	if (builder.error)
		g_propagate_error(error, builder.error);
	return builder.error ? NULL : g_steal_pointer(&invocation);
}

void invocation_free(Invocation *invocation)
{
	g_free(invocation->folder);
	g_free(invocation->side_folder);
	g_free(invocation->scratch);
	g_free(invocation->saved_map);
	g_free(invocation->output);
	g_clear_pointer(&invocation->argv, g_ptr_array_unref);
	g_strfreev(invocation->environment);
	g_clear_pointer(&invocation->log_tap, log_tap_free);
	g_clear_pointer(&invocation->private_paths, g_ptr_array_unref);
	g_clear_pointer(&invocation->public_paths, g_ptr_array_unref);
	g_free(invocation->note.recorded.program);
	g_free(invocation->note.recorded.arguments);
	g_free(invocation->note.wanted.program);
	g_free(invocation->note.wanted.arguments);
	g_free(invocation);
}
