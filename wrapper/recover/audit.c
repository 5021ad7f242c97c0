#include "recover/audit.h"

#include <string.h>
#include <unistd.h>

#include "analysis/elf_check.h"
#include "bolt/function_names.h"
#include "support/files.h"

enum { ENTRIES_TRIED = 64, MOST_BYTES = 4096, STRIP_SECONDS = 600 };

/* Without the entry `dropped`; without all of them if that is NULL. */
static Trial *trial_without(const Inquiry *inquiry, const Config *base, const Strings *entries,
			    const char *dropped)
{
	g_autoptr(Config) config = config_ref(base);
	for (guint i = 0; i < base->arguments->len; i++) {
		const Argument *argument = base->arguments->pdata[i];
		g_autoptr(Config) before = argument->traits & SKIPS_FUNCTIONS ? config : NULL;
		if (before)
			config = config_replacing(before, argument, NULL);
	}
	for (guint i = 0; dropped && i < entries->len; i++) {
		g_autofree char *word = g_strconcat("-skip-funcs=", entries->pdata[i], NULL);
		g_autoptr(Config) before = g_str_equal(entries->pdata[i], dropped) ? NULL : config;
		if (before)
			config = config_adding(before,
					       command_make(inquiry->lab->rig.command, word, NULL));
	}
	return lab_trial(inquiry->lab, inquiry_candidate(inquiry, config));
}

void audit_skips(const Inquiry *inquiry, const Trial *passed, Result *result)
{
	g_autoptr(Strings) entries =
		function_entries(passed->config->arguments, SKIPS_FUNCTIONS, false);
	if (!entries->len)
		return;
	Lab *lab = inquiry->lab;
	bool none_needed = trial_passed(
		lab_await(lab, trial_without(inquiry, passed->config, entries, NULL), NULL));
	g_autoptr(GPtrArray) trials = g_ptr_array_new();
	for (guint i = 0; !none_needed && i < MIN(entries->len, ENTRIES_TRIED); i++)
		g_ptr_array_add(trials,
				trial_without(inquiry, passed->config, entries, entries->pdata[i]));

	/* Two entries may each cover the other, as a caller and its callee do. */
	const char *advice = none_needed ? "" : "; remove one entry at a time";
	const char *caveat =
		passed->tested ? "" : " (no test was given, so a miscompile would not show)";
	for (guint i = 0; i < entries->len; i++)
		if (none_needed ||
		    (i < trials->len && trial_passed(lab_await(lab, trials->pdata[i], trials))))
			result_warn(result, "unneeded-skip",
				    "the -skip-funcs entry %s is no longer needed: BOLT passes "
				    "without it%s%s",
				    (const char *)entries->pdata[i], advice, caveat);
}

static void compare_images(void *data)
{
	char **paths = data;
	g_autoptr(GError) error = NULL;
	g_autoptr(ElfFile) before = elf_file_open(paths[0], NULL);
	g_autoptr(ElfFile) after = elf_file_open(paths[1], &error);
	g_autofree char *defect = !before ? NULL
				  : after ? elf_check_same_image(before, after)
					  : g_strdup(error->message);
	if (defect)
		write_all(STDOUT_FILENO, defect, strlen(defect));
}

void audit_strip(const Inquiry *inquiry, const Trial *passed, Result *result)
{
	Rig *rig = &inquiry->lab->rig;
	if (!passed->output || !rig->writes_binary)
		return;
	ChildExit exit;
	const char *chosen = g_getenv("STRIP");
	char *strip = chosen && *chosen ? (char *)chosen : "strip";
	g_autofree char *stripped = g_build_filename(rig->workspace->root, "stripped", NULL);
	ChildSpec spec = {.program = strip,
			  .argv = (char *[]){strip, "-o", stripped, passed->output, NULL},
			  .timeout = STRIP_SECONDS};
	g_autoptr(GString) said = supervisor_run(rig->supervisor, &spec, MOST_BYTES, &exit, NULL);
	if (!said || !child_succeeded(&exit)) {
		result_warn(
			result, "strip-not-checked",
			"%s could not process the output; to check that it survives stripping, set "
			"STRIP to the one that packaging uses",
			strip);
		return;
	}
	ChildSpec comparison = {.function = compare_images,
				.function_data = (char *[]){passed->output, stripped},
				.separate_stderr = true,
				.timeout = STRIP_SECONDS};
	g_autoptr(GString) defect =
		supervisor_run(rig->supervisor, &comparison, MOST_BYTES, &exit, NULL);
	if (defect && defect->len)
		result_warn(
			result, "strip-breaks-output",
			"the output would not survive %s: afterwards %s. Do not strip it, or try "
			"llvm-strip (https://github.com/llvm/llvm-project/issues/89336)",
			strip, defect->str);
}
