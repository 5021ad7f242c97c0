/* merge-fdata, which gets copies without their torn lines in place of damaged raw profiles. */
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "bolt/handover.h"
#include "bolt/response_file.h"
#include "profiles/profile.h"
#include "profiles/raw_profile.h"
#include "run/workspace.h"
#include "steps/steps.h"
#include "support/console.h"
#include "support/error.h"
#include "support/files.h"
#include "support/foreign_format.h"

enum { FILES_NAMED = 20 };

typedef struct {
	Strings *options, *inputs;
	Workspace *workspace; /* NULL while every input is sound. */
	Strings *merged;      /* The inputs, or their copies. */
	uint64_t records, torn;
	unsigned damaged;
	bool is_refused;
} Merge;

static int compare_names(gconstpointer left, gconstpointer right)
{
	return strcmp(*(char *const *)left, *(char *const *)right);
}

static void add_input(Strings *inputs, const char *path, unsigned depth)
{
	g_autoptr(GDir) folder = depth < LINK_LIMIT ? g_dir_open(path, 0, NULL) : NULL;
	if (!folder) {
		if (!depth || g_file_test(path, G_FILE_TEST_IS_REGULAR))
			strings_add(inputs, path);
		return;
	}
	g_autoptr(Strings) entries = strings_new();
	for (const char *name; (name = g_dir_read_name(folder));)
		g_ptr_array_add(entries, g_build_filename(path, name, NULL));
	g_ptr_array_sort(entries, compare_names);
	for (guint i = 0; i < entries->len; i++)
		add_input(inputs, entries->pdata[i], depth + 1);
}

static void sort_words(const Strings *words, Merge *merge)
{
	static const char *const with_value[] = {"-o", "--o", "-print", "--print", NULL};
	bool is_value = false, has_options = true;
	for (guint i = 0; i < words->len; i++) {
		const char *word = words->pdata[i];
		if (is_value || (has_options && word[0] == '-' && word[1])) {
			strings_add(merge->options, word);
			has_options = is_value || !g_str_equal(word, "--");
			is_value = !is_value && g_strv_contains(with_value, word);
			continue;
		}
		g_auto(GStrv) paths = g_strsplit(word, ",", -1);
		for (char **path = paths; *path; path++)
			add_input(merge->inputs, *path, 0);
	}
}

static char *private_path(Merge *merge, const char *name, GError **error)
{
	if (!merge->workspace)
		merge->workspace = workspace_new(g_get_tmp_dir(), NULL);
	if (!merge->workspace)
		merge->workspace = workspace_new(".", error);
	return merge->workspace ? g_strdup_printf("%s/%u-%s", merge->workspace->root,
						  merge->merged->len, name)
				: NULL;
}

static void describe_damage(const char *path, const RawProfile *raw)
{
	if (raw->torn)
		say("%s: left out %" PRIu64 " torn line%s, %.3g%% of the file (line %" PRIu64
		    ": %s)",
		    path, raw->torn, plural(raw->torn),
		    100.0 * (double)raw->torn / (double)(raw->torn + raw->records), raw->first_torn,
		    raw->tear);
	else if (!raw->records)
		say("%s: left out, since it has no records", path);
	else if (raw->is_unended)
		say("%s: has no final newline, so its last count may be cut short; no line is left "
		    "out",
		    path);
	else
		say("%s: merged from a tidied copy (%s); nothing is lost", path, raw->untidy);
}

/* A file that is no profile was named by mistake, and leaving it out would hide that. */
static bool is_refused(const char *path, const RawProfile *raw)
{
	const char *format = file_foreign_format(path);
	if (format)
		say("%s is %s", path, format);
	else if (raw->torn > raw->records + 1)
		say("%s is no fdata profile: only %" PRIu64 " of its %" PRIu64 " lines are records",
		    path, raw->records, raw->records + raw->torn);
	return format || raw->torn > raw->records + 1;
}

static bool take_input(Merge *merge, const char *path, GError **error)
{
	/* What cannot be read is for the real tool to complain of. */
	RawProfile raw = {0};
	bool is_fdata =
		profile_format(path) != PROFILE_YAML && raw_profile_read(path, NULL, &raw, NULL);
	merge->records += raw.records;
	merge->torn += raw.torn;
	if (!is_fdata || (raw.records && !raw.torn && !raw.untidy && !raw.is_unended)) {
		strings_add(merge->merged, path);
		return true;
	}
	if (is_refused(path, &raw)) {
		merge->is_refused = true;
		return true;
	}

	if (merge->damaged++ < FILES_NAMED)
		describe_damage(path, &raw);
	if (!raw.records)
		return true;
	char *copy = private_path(merge, "whole.fdata", error);
	if (copy)
		g_ptr_array_add(merge->merged, copy);
	return copy && raw_profile_read(path, copy, &raw, error);
}

/* A comma would part the name of a file that was found in a folder. */
static bool add_argument(Merge *merge, const char *path, Strings *words, GError **error)
{
	g_autofree char *name = g_strdup_printf("link%u", words->len);
	g_autofree char *link =
		strchr(path, ',') ? private_path(merge, name, error) : g_strdup(path);
	g_autofree char *target = g_canonicalize_filename(path, NULL);
	if (!link || (strchr(path, ',') && symlink(target, link) &&
		      !fail_errno(error, "cannot create %s", link)))
		return false;
	strings_add(words, link);
	return true;
}

static bool run_on_copies(Merge *merge, const Program *tool, int *status, GError **error)
{
	g_autoptr(Strings) words = strings_new();
	strings_add_all(words, merge->options);
	for (guint i = 0; i < merge->merged->len; i++)
		if (!add_argument(merge, merge->merged->pdata[i], words, error))
			return false;

	/* Thousands of names may not fit a command line. */
	g_autofree char *list = private_path(merge, "arguments", error);
	g_autofree char *text = response_join(words);
	if (!list || !file_write(list, text, error))
		return false;
	g_ptr_array_set_size(words, 0);
	strings_addf(words, "@%s", list);
	return program_stand_by(tool, tool->name, words, status, error);
}

static bool merge_inputs(Merge *merge, const StepCall *step, const Program *tool, int *status,
			 GError **error)
{
	for (guint i = 0; i < merge->inputs->len; i++)
		if (!take_input(merge, merge->inputs->pdata[i], error))
			return false;
	if (!merge->damaged && !merge->is_refused)
		return program_become(tool, tool->name, step->words, error);

	*status = 1;
	if (merge->is_refused)
		return true;
	if (!merge->merged->len) {
		say("no profile has a whole record, so there is nothing to merge; train again, and "
		    "let the program exit normally");
		return true;
	}
	if (merge->damaged > FILES_NAMED)
		say("%u more files are damaged or untidy", merge->damaged - FILES_NAMED);
	if (merge->torn)
		say("%.3g%% of the lines of %u file%s are lost, and whatever a killed run had not "
		    "yet "
		    "written",
		    100.0 * (double)merge->torn / (double)(merge->torn + merge->records),
		    merge->inputs->len, plural(merge->inputs->len));
	return run_on_copies(merge, tool, status, error);
}

bool step_merge(const StepCall *step, int *status, GError **error)
{
	bool is_circular = false;
	g_autoptr(Program) tool =
		program_find_companion("merge-fdata", step->chosen_bolt, step->own_name, error);
	g_autoptr(Strings) words = tool ? response_expand(step->words, &is_circular, error) : NULL;
	if (!words)
		return false;

	g_autoptr(Strings) options = strings_new();
	g_autoptr(Strings) inputs = strings_new();
	g_autoptr(Strings) merged = strings_new();
	Merge merge = {options, inputs, .merged = merged};
	sort_words(words, &merge);
	bool has_run = merge_inputs(&merge, step, tool, status, error);
	g_clear_pointer(&merge.workspace, workspace_free);
	return has_run;
}
