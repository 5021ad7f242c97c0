#include "report/bundle.h"

#include <string.h>

#include "report/ci_report.h"
#include "report/tarball.h"
#include "report/wording.h"
#include "run/copies.h"

#define OUTPUT_NAME "output"

typedef struct {
	const Outcome *outcome;
	const Fault *fault;
	Tarball *tarball;
	Strings *words; /* The arguments, with the paths that the files have in the bundle. */
	Strings *names;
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

/* The failure may need the mended copy that BOLT was given. */
static const char *content_of(const Outcome *outcome, const Argument *argument)
{
	const char *copy = argument == outcome->command->input_argument
				   ? copies_path(outcome->session, TARGET_BINARY,
						 outcome->bundled->mends, NULL)
				   : NULL;
	return copy ? copy : argument->value;
}

static void add_inputs(Bundle *bundle)
{
	const Outcome *outcome = bundle->outcome;
	g_autoptr(Arguments) spelled = plan_spell(outcome->bundled, outcome->facts);
	for (guint i = 0; i < spelled->len; i++) {
		const Argument *argument = spelled->pdata[i];
		bool is_input = (argument->traits & READS_FILE) ||
				argument == outcome->command->input_argument;
		bool is_cut = outcome->cut_profile && g_str_equal(argument->name, "data");
		g_autofree char *side_file = g_strconcat(OUTPUT_NAME ".", argument->name, NULL);
		if (argument->overridden_by)
			continue;
		if (is_input && argument->value &&
		    g_file_test(argument->value, G_FILE_TEST_IS_REGULAR))
			argument_add_with_value(argument,
						add_input(bundle, argument->value,
							  is_cut ? outcome->cut_profile
								 : content_of(outcome, argument)),
						bundle->words);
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

static char *script_text(const Bundle *bundle)
{
	const Outcome *outcome = bundle->outcome;
	const Failure *failure = bundle->fault->failure;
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
		g_string_append_printf(script,
				       "\"$tool\" %s || exit\n"
				       "echo 'BOLT exited 0, and ./" OUTPUT_NAME
				       " is bad: see report.md.'\n",
				       arguments);
	} else {
		g_string_append_printf(script, "exec \"$tool\" %s\n", arguments);
	}
	return g_string_free(script, FALSE);
}

/* Without the folders of this machine. */
static char *scrubbed_log(const Bundle *bundle)
{
	const char *log = bundle->fault->failure->log;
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
	for (guint i = 0; i < outcome->other_bolts->len; i++) {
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

static void add_section(GString *markdown, const char *title, const char *text)
{
	g_autofree char *block = markdown_block(text);
	if (*text)
		g_string_append_printf(markdown, "\n## %s\n\n%s", title, block);
}

static char *issue_text(const Bundle *bundle, const char *log, const char *stack,
			const char *versions)
{
	enum { LOG_SHOWN = 3000 };
	const Outcome *outcome = bundle->outcome;
	const Fault *fault = bundle->fault;
	g_autofree char *failure = wording_failure(fault->failure);
	g_autofree char *cause = wording_cause(fault);
	g_autofree char *name = portable_program(outcome);
	g_autofree char *arguments = shell_line(bundle->words);
	g_autofree char *command = g_strconcat(name, " ", arguments, NULL);
	g_autofree char *repair = outcome->repair ? wording_repair(outcome->repair) : g_strdup("");
	g_autoptr(Strings) flags = fault_flag_texts(fault);
	g_autofree char *title_flags = strings_join(flags, " ");
	g_strcanon(title_flags, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS " -=+.,/", '?');
	const char *log_end = strlen(log) > LOG_SHOWN ? log + strlen(log) - LOG_SHOWN : log;

	GString *markdown = g_string_new(NULL);
	g_string_append_printf(markdown,
			       "# %s%s%s%s\n\nThe attached archive has the inputs; "
			       "`./reproduce.sh` runs the command.\n",
			       outcome->command->tool->title_tag, kind_id(fault->failure->kind),
			       flags->len ? " with " : "", title_flags);
	if (fault->failure->by_test)
		g_string_append(markdown, "BOLT exits 0, and `./" OUTPUT_NAME
					  "` then behaves differently from the input.\n");
	add_section(markdown, "Failure", failure);
	add_section(markdown, "Cause, by bisection", cause);
	add_section(markdown, "Command", command);
	add_section(markdown, "Workaround", repair);
	add_section(markdown, "Versions", versions);
	add_section(markdown, "Stack", stack);
	add_section(markdown, "End of the log, with the full command", log_end);
	return g_string_free(markdown, FALSE);
}

bool bundle_write(const Outcome *outcome, const char *path, GError **error)
{
	g_autoptr(Strings) words = strings_new();
	g_autoptr(Strings) names = strings_new();
	Bundle bundle = {outcome, outcome->faults->pdata[0], tarball_begin(path), words, names};
	add_inputs(&bundle);
	g_autofree char *script = script_text(&bundle);
	g_autofree char *log = scrubbed_log(&bundle);
	g_autofree char *frames = strings_join(bundle.fault->failure->stack, "\n");
	g_autofree char *stack = g_strconcat(frames, *frames ? "\n" : "", NULL);
	g_autofree char *versions = versions_text(outcome);
	g_autofree char *issue = issue_text(&bundle, log, stack, versions);
	tarball_add_text(bundle.tarball, "reproduce.sh", script, true);
	tarball_add_text(bundle.tarball, "report.md", issue, false);
	tarball_add_text(bundle.tarball, "failure.log", log, false);
	tarball_add_text(bundle.tarball, "stack.txt", stack, false);
	tarball_add_text(bundle.tarball, "versions.txt", versions, false);
	tarball_add_text(bundle.tarball, "FORMAT", "boltguard bundle 1\n", false);
	return tarball_finish(bundle.tarball, error);
}
