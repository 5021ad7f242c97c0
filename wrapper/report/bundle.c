#include "report/bundle.h"

#include <string.h>

#include "report/issue_text.h"
#include "report/tarball.h"
#include "report/wording.h"

#define OUTPUT_NAME "output"

typedef struct {
	const Outcome *outcome;
	const Reproducer *reproducer;
	Tarball *tarball;
	Strings *words; /* The arguments, with the paths that the files have in the bundle. */
	Strings *names, *whole_files;
	const char *binary; /* Its name there. */
} Bundle;

static const char *add_input(Bundle *bundle, const char *path, const char *content)
{
	g_autofree char *base = g_path_get_basename(path);
	char *name = g_strconcat("inputs/", base, NULL);
	for (unsigned number = 2; strings_contain(bundle->names, name); number++) {
		g_free(name);
		name = g_strdup_printf("inputs/%u-%s", number, base);
	}
	g_ptr_array_add(bundle->names, name);
	tarball_add_file(bundle->tarball, name, content);
	return name;
}

/* NULL for a file that is packed as the user has it. */
static const char *copy_of(const Bundle *bundle, const Argument *argument)
{
	const ReducedFiles *files = &bundle->reproducer->given->files;
	return argument == bundle->outcome->command->input_argument ? files->binary
	       : g_str_equal(argument->name, "data")		    ? files->profile
								    : NULL;
}

static void add_argument_file(Bundle *bundle, const Argument *argument)
{
	const char *copy = copy_of(bundle, argument);
	const char *name = add_input(bundle, argument->value, copy ? copy : argument->value);
	argument_add_with_value(argument, name, bundle->words);
	if (argument == bundle->outcome->command->input_argument)
		bundle->binary = name;
	if (!copy)
		strings_add(bundle->whole_files, name);
}

/* The reducer has put those that the failure needs beside the binary, numbered from 1. */
static void add_split_units(Bundle *bundle)
{
	const char *folder = bundle->reproducer->given->folder;
	for (guint number = 1; folder; number++) {
		g_autofree char *name = g_strdup_printf(SPLIT_UNIT_NAME, number);
		g_autofree char *path = g_build_filename(folder, name, NULL);
		if (!g_file_test(path, G_FILE_TEST_EXISTS))
			return;
		strings_add(bundle->whole_files, add_input(bundle, path, path));
	}
}

static void add_inputs(Bundle *bundle)
{
	const Outcome *outcome = bundle->outcome;
	g_autoptr(Arguments) spelled = plan_spell(bundle->reproducer->plan, outcome->facts);
	for (guint i = 0; i < spelled->len; i++) {
		const Argument *argument = spelled->pdata[i];
		bool is_input = (argument->traits & READS_FILE) ||
				argument == outcome->command->input_argument;
		g_autofree char *side_file = g_strconcat(OUTPUT_NAME ".", argument->name, NULL);
		if (argument->overridden_by)
			continue;
		if (is_input && argument->value &&
		    g_file_test(argument->value, G_FILE_TEST_IS_REGULAR))
			add_argument_file(bundle, argument);
		else if (g_str_equal(argument->name, "o"))
			argument_add_with_value(argument, OUTPUT_NAME, bundle->words);
		else if (argument->traits & WRITES_FILE)
			argument_add_with_value(
				argument,
				g_str_has_suffix(argument->name, "-path") ? "." : side_file,
				bundle->words);
		else
			strings_add_all(bundle->words, argument->words);
	}
}

/* The program by a name that means something on another machine. */
static char *portable_program(const Outcome *outcome)
{
	const Program *bolt = outcome->bolt;
	if (!outcome->command->tool->name)
		return g_path_get_basename(bolt->name);
	return bolt->major ? g_strdup_printf("llvm-bolt-%u", bolt->major) : g_strdup("llvm-bolt");
}

/* The program is not run: it may be for another machine, or reduced. */
static void show_defect(const Bundle *bundle, GString *script)
{
	g_string_append(script, "echo 'BOLT exited 0. When this bundle was made, ./" OUTPUT_NAME
				" was bad:'\n"
				"cat listing.txt\n");
	if (!bundle->reproducer->defect || !bundle->binary)
		return;
	g_autofree char *binary = shell_word(bundle->binary);
	bool is_strict = bundle->outcome->settings->verify == VERIFY_STRICT;
	g_string_append_printf(script,
			       "set -- boltguard verify %s " OUTPUT_NAME "%s\n"
			       "printf '\\nTo check this output: %%s\\n' \"$*\"\n",
			       binary, is_strict ? " --guard-verify=strict" : "");
}

static char *script_text(const Bundle *bundle)
{
	const Outcome *outcome = bundle->outcome;
	const Failure *failure = bundle->reproducer->failure;
	const Tool *tool = outcome->command->tool;
	g_autofree char *name = portable_program(outcome);
	g_autofree char *program = shell_word(name);
	g_autofree char *arguments = shell_line(bundle->words);
	GString *script = g_string_new("#!/bin/sh\n");
	g_string_append_printf(
		script,
		"# Reproduces the failure that report.md describes. Set %s to run another build.\n"
		"cd \"$(dirname \"$0\")\" || exit\n"
		"tool=${%s:-$(command -v %s%s%s)}\n",
		tool->variable, tool->variable, program, tool->name ? " || echo " : "",
		tool->name ? tool->name : "");
	if (tool->rewrites)
		g_string_append(script, "tool=$(readlink -f \"$(command -v \"$tool\")\")\n");
	if (failure->kind == KIND_HANG) {
		g_string_append_printf(
			script,
			"# It does not end, so its time and its output are bounded here.\n"
			"{ timeout -s KILL \"${SECONDS_ALLOWED:-60}\" \"$tool\" %s 2>&1; echo $? "
			">status; } |\n"
			"\thead -c 200000\n"
			"exit \"$(cat status)\"\n",
			arguments);
	} else if (failure->kind == KIND_BAD_OUTPUT) {
		g_string_append_printf(script, "\"$tool\" %s || exit\n", arguments);
		show_defect(bundle, script);
	} else {
		g_string_append_printf(script, "exec \"$tool\" %s\n", arguments);
	}
	return g_string_free(script, FALSE);
}

/* Without the folders of this machine. */
static char *scrubbed_log(const Bundle *bundle)
{
	const char *log = bundle->reproducer->failure->log;
	g_autofree char *here = g_get_current_dir();
	g_autoptr(GRegex) scratch = g_regex_new(
		"[^\\s=]*/\\.boltguard-scratch-\\w+/\\d+/+(?:out/+)?", G_REGEX_RAW, 0, NULL);
	g_autofree char *text =
		g_regex_replace_literal(scratch, log ? log : "", -1, 0, "", 0, NULL);
	g_autofree char *relative = text_replace(text, strlen(here) > 1 ? here : "", ".");
	return text_replace(relative, strlen(g_get_home_dir()) > 1 ? g_get_home_dir() : "", "~");
}

static char *versions_text(const Outcome *outcome)
{
	g_autofree char *tool = wording_tool(outcome);
	GString *text = g_string_new(NULL);
	g_string_append_printf(text, "%s: fails\n", tool);
	const Strings *tried = outcome->reproducer->versions;
	for (guint i = 0; i < tried->len; i++)
		g_string_append_printf(text, "%s\n", (const char *)tried->pdata[i]);
	for (guint i = 0; !tried->len && i < outcome->other_bolts->len; i++) {
		const OtherBolt *other = &g_array_index(outcome->other_bolts, OtherBolt, i);
		g_string_append_printf(text, "llvm-bolt %u: %s\n", other->major,
				       other->failure ? other->failure : "passes");
	}
	const json_t *json = outcome->facts ? outcome->facts->json : NULL;
	const json_t *elf = json_object_get(json, "elf"),
		     *compilers = json_object_get(elf, "compilers");
	if (json_is_object(elf))
		g_string_append_printf(text, "input: %s %s\n",
				       json_string_value(json_object_get(elf, "machine")),
				       json_string_value(json_object_get(elf, "type")));
	for (size_t i = 0; i < json_array_size(compilers); i++)
		g_string_append_printf(text, "built by: %s\n",
				       json_string_value(json_array_get(compilers, i)));
	g_string_append(text, "boltguard " BOLTGUARD_VERSION "\n");
	return g_string_free(text, FALSE);
}

static char *listing_text(const Reproducer *reproducer)
{
	g_autofree char *failure = wording_failure(reproducer->failure);
	return g_strconcat(reproducer->defect ? reproducer->defect : failure, "\n",
			   reproducer->listing, NULL);
}

bool bundle_write(const Outcome *outcome, const char *path, GError **error)
{
	const Reproducer *reproducer = outcome->reproducer;
	g_autoptr(Strings) words = strings_new();
	g_autoptr(Strings) names = strings_new();
	g_autoptr(Strings) whole_files = strings_new();
	Bundle bundle = {outcome, reproducer, tarball_begin(path), words, names, whole_files, NULL};
	add_split_units(&bundle);
	add_inputs(&bundle);
	g_autofree char *script = script_text(&bundle);
	g_autofree char *program = portable_program(outcome);
	g_autofree char *arguments = shell_line(words);
	g_autofree char *command = g_strconcat(program, " ", arguments, NULL);
	g_autofree char *log = scrubbed_log(&bundle);
	g_autofree char *frames = strings_join(reproducer->failure->stack, "\n");
	g_autofree char *stack = g_strconcat(frames, *frames ? "\n" : "", NULL);
	g_autofree char *versions = versions_text(outcome);
	g_autofree char *listing = listing_text(reproducer);
	g_autofree char *issue =
		issue_text(outcome, &(IssueParts){command, log, stack, versions, whole_files});
	tarball_add_text(bundle.tarball, "reproduce.sh", script, true);
	tarball_add_text(bundle.tarball, "report.md", issue, false);
	tarball_add_text(bundle.tarball, "listing.txt", listing, false);
	tarball_add_text(bundle.tarball, "failure.log", log, false);
	tarball_add_text(bundle.tarball, "stack.txt", stack, false);
	tarball_add_text(bundle.tarball, "versions.txt", versions, false);
	tarball_add_text(bundle.tarball, "FORMAT", "boltguard bundle 1\n", false);
	return tarball_finish(bundle.tarball, error);
}
