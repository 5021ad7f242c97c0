#include "trial/invocation.h"

#include <string.h>
#include <sys/stat.h>

#include "analysis/elf_note.h"
#include "bolt/response_file.h"
#include "support/error.h"
#include "support/files.h"

enum { WORD_LIMIT = 100000, LINE_LIMIT = 1000000 }; /* Below what execve() takes. */

static char *make_folder(const Invocation *invocation, const char *name, GError **error)
{
	char *path = g_build_filename(invocation->folder, name, NULL);
	if (mkdir(path, 0700) && !*error)
		fail_errno(error, "cannot create %s", path);
	return path;
}

static bool is_private(const Trial *trial)
{
	return trial->purpose > PURPOSE_FINAL;
}

/* The path that an argument gets in this trial, or NULL if it keeps its own. */
static char *redirect(const Rig *rig, const Trial *trial, const Invocation *invocation,
		      const Argument *argument)
{
	if (!argument->value)
		return NULL;
	if (g_str_equal(argument->name, "o"))
		return g_strdup(invocation->output);
	if (argument == rig->command->input_argument)
		return g_strdup(rig_input(rig, trial->config));
	if (argument_is_main_file(rig->command, argument) && !argument->overridden_by)
		return g_strdup(trial->profile ? trial->profile : rig_profile(rig, trial->config));
	if (!is_private(trial) || !(argument->traits & WRITES_FILE))
		return NULL;
	return g_str_has_suffix(argument->name, "-path") || g_str_has_suffix(argument->name, "-dir")
		       ? g_strdup(invocation->side_folder)
		       : g_build_filename(invocation->side_folder, argument->name, NULL);
}

static void add_own_flags(const Rig *rig, const Trial *trial, const Invocation *invocation,
			  Strings *words)
{
	const Arguments *given = rig->command->arguments;
	if (arguments_enable(trial->config->arguments, "update-debug-sections") &&
	    !arguments_find(given, "dwarf-output-path"))
		strings_addf(words, "-dwarf-output-path=%s", invocation->side_folder);
	if (arguments_enable(given, "instrument") && !arguments_find(given, "instrumentation-file"))
		strings_addf(words, "-instrumentation-file=%s/profile", invocation->side_folder);
	if (trial->only)
		strings_addf(words, "-funcs-file-no-regex=%s/functions", invocation->folder);
	if (trial->plain)
		return;
	if (trial->verbose && !arguments_find(given, "v"))
		strings_add(words, "-v=1");
	if (trial->purpose > PURPOSE_CANDIDATE)
		strings_add(words, "-keep-tmp"); /* For the line that it prints: see Emission. */
	bool has_profile = rig->command->profile || arguments_find(given, "perfdata");
	if (trial->purpose != PURPOSE_PROBE && has_profile && rig->writes_binary &&
	    !arguments_find(given, "dyno-stats"))
		strings_add(words, "-dyno-stats");
}

static Strings *build_arguments(const Rig *rig, const Trial *trial, const Invocation *invocation,
				const Arguments *spelled)
{
	unsigned left_out = (is_private(trial) ? LITTERS : 0) |
			    (trial->only ? SKIPS_FUNCTIONS | PICKS_FUNCTIONS : 0);
	Strings *words = strings_new();
	if (is_private(trial) && rig->command->is_bolt)
		add_own_flags(rig, trial, invocation, words);
	for (guint i = 0; i < spelled->len; i++) {
		const Argument *argument = spelled->pdata[i];
		bool is_output = g_str_equal(argument->name, "o");
		if ((argument->traits & left_out) ||
		    (is_output && argument->overridden_by && invocation->output))
			continue;
		g_autofree char *path = redirect(rig, trial, invocation, argument);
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
static char *padding_for(const Invocation *invocation, const Strings *words)
{
	g_autofree char *line = strings_join(words, " ");
	size_t recorded = strlen(invocation->recorded[0]) + strlen(line);
	size_t wanted = strlen(invocation->wanted[0]) + strlen(invocation->wanted[1]);
	return g_strnfill((wanted - recorded) % ELF_NOTE_STEP, '/');
}

static Strings *spill_to_file(const Invocation *invocation, const Strings *words, GError **error)
{
	g_autofree char *path = g_build_filename(invocation->folder, "arguments", NULL);
	g_autofree char *text = response_join(words);
	Strings *spilled = strings_new();
	strings_addf(spilled, "@%s", path);
	g_autofree char *padding = padding_for(invocation, spilled);
	g_ptr_array_set_size(spilled, 0);
	strings_addf(spilled, "@%s%s/arguments", invocation->folder, padding);
	if (!*error)
		file_write(path, text, error);
	return spilled;
}

static Strings *choose_arguments(Rig *rig, const Trial *trial, Invocation *invocation,
				 GError **error)
{
	g_autoptr(Arguments) spelled = config_spell(trial->config, rig->command, rig->facts);
	g_autoptr(Strings) repaired = arguments_words(spelled);
	g_autoptr(Strings) own = arguments_words(rig->command->arguments);
	bool unchanged = strings_equal(own, repaired);
	invocation->wanted[1] = strings_join(unchanged ? rig->command->given : repaired, " ");

	g_autoptr(Strings) words = build_arguments(rig, trial, invocation, spelled);
	if (is_too_long(words))
		return spill_to_file(invocation, words, error);
	if (!invocation->output)
		return g_steal_pointer(&words);
	g_autofree char *padding = padding_for(invocation, words);
	g_free(invocation->output);
	invocation->output =
		g_strconcat(invocation->folder, "/out/", padding, rig->destination.name, NULL);
	return build_arguments(rig, trial, invocation, spelled);
}

static char **build_environment(const Rig *rig, const Trial *trial, const char *temporary)
{
	char **environment = g_environ_setenv(g_get_environ(), NESTED_VARIABLE, "1", TRUE);
	if (is_private(trial) || !arguments_enable(rig->command->arguments, "keep-tmp"))
		environment = g_environ_setenv(environment, "TMPDIR", temporary, TRUE);
	if (trial->purpose == PURPOSE_OWN)
		return environment;
	environment = g_environ_unsetenv(environment, "CLANG_CRASH_DIAGNOSTICS_DIR");
	/* The symbolizer adds the module offsets that a stack lacks where ptrace is refused. */
	return trial->purpose == PURPOSE_EVIDENCE
		       ? environment
		       : g_environ_setenv(environment, "LLVM_DISABLE_SYMBOLIZATION", "1", TRUE);
}

static void write_function_list(const Invocation *invocation, const Strings *functions,
				GError **error)
{
	g_autofree char *path = g_build_filename(invocation->folder, "functions", NULL);
	g_autofree char *names = strings_join(functions, "\n");
	/* An empty file would select every function; a blank line selects none. */
	g_autofree char *text = g_strconcat(names, "\n", NULL);
	if (!*error)
		file_write(path, text, error);
}

Invocation *invocation_new(Rig *rig, const Trial *trial, GError **error)
{
	const Program *bolt = trial->bolt ? trial->bolt : rig->bolt;
	GError *failure = NULL;
	g_autoptr(Invocation) invocation = g_new0(Invocation, 1);
	invocation->folder = workspace_folder(rig->workspace, error);
	if (!invocation->folder)
		return NULL;
	g_autofree char *temporary = make_folder(invocation, "tmp", &failure);
	g_autofree char *outputs = make_folder(invocation, "out", &failure);
	invocation->side_folder = make_folder(invocation, "side", &failure);
	if (is_private(trial) || rig->destination.kind <= DESTINATION_STREAM)
		invocation->output = g_build_filename(outputs, rig->destination.name, NULL);
	if (trial->only)
		write_function_list(invocation, trial->only, &failure);

	invocation->program = bolt->real_path;
	invocation->recorded[0] = g_strdup(program_name_for(bolt, rig->command->arguments));
	invocation->wanted[0] = g_strdup(bolt->name);
	invocation->argv = choose_arguments(rig, trial, invocation, &failure);
	invocation->recorded[1] = strings_join(invocation->argv, " ");
	g_ptr_array_insert(invocation->argv, 0, g_strdup(invocation->recorded[0]));
	invocation->environment = build_environment(rig, trial, temporary);
	if (failure)
		g_propagate_error(error, failure);
	return failure ? NULL : g_steal_pointer(&invocation);
}

void invocation_free(Invocation *invocation)
{
	g_free(invocation->folder);
	g_free(invocation->side_folder);
	g_free(invocation->output);
	g_clear_pointer(&invocation->argv, g_ptr_array_unref);
	g_strfreev(invocation->environment);
	for (int i = 0; i < 2; i++) {
		g_free(invocation->recorded[i]);
		g_free(invocation->wanted[i]);
	}
	g_free(invocation);
}

bool invocation_launch(Invocation *invocation, const Strings *launcher, double timeout,
		       GError **error)
{
	g_autofree char *here = g_get_current_dir();
	g_autofree char *quoted_here = shell_word(here);
	g_autofree char *quoted_folder = shell_word(invocation->folder);
	g_autofree char *line = shell_line(invocation->argv);
	g_autofree char *path = g_build_filename(invocation->folder, "run.sh", NULL);
	/* A limit of 0 is none; --foreground keeps BOLT where the launcher can end it. */
	g_autofree char *script = g_strdup_printf(
		"cd %s || exit\n"
		"export TMPDIR=%s/tmp LLVM_DISABLE_SYMBOLIZATION=1 " NESTED_VARIABLE "=1\n"
		"ulimit -c 0\n"
		"timeout --foreground -k 1 %.3f %s 2>&1\n"
		"printf '\\n" LAUNCHED_STATUS_MARKER "%%s\\n' $?\n",
		quoted_here, quoted_folder, timeout, line);
	g_ptr_array_set_size(invocation->argv, 0);
	strings_add_all(invocation->argv, launcher);
	strings_add(invocation->argv, "/bin/sh");
	strings_add(invocation->argv, path);
	invocation->program = invocation->argv->pdata[0];
	return file_write(path, script, error);
}
