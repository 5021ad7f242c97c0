#include "report/stored_report.h"

#include <math.h>
#include <string.h>

#include "analysis/mend/output.h"
#include "mend/mend.h"
#include "report/json_report.h"
#include "support/error.h"
#include "support/files.h"

enum { SIZE_LIMIT = 64 << 20 };

json_t *stored_report_parse(const char *text, size_t size, GError **error)
{
	json_error_t problem;
	g_autoptr(json_t) report = json_loadb(text, size, 0, &problem);
	const json_t *schema = json_object_get(report, "schema");
	if (!report)
		fail(error, "line %d: %s", problem.line, problem.text);
	else if (!json_is_integer(schema) || !json_is_array(json_object_get(report, "faults")))
		fail(error, "it has no \"schema\" and \"faults\"");
	else if (json_integer_value(schema) > REPORT_SCHEMA)
		fail(error, "its schema is newer than %d; upgrade boltguard", REPORT_SCHEMA);
	else
		return g_steal_pointer(&report);
	return NULL;
}

json_t *stored_report_read(const char *path, const char *role, GError **error)
{
	g_autoptr(GString) text = file_read_text(path, SIZE_LIMIT, error);
	json_t *report = text ? stored_report_parse(text->str, text->len, error) : NULL;
	if (text && !report)
		g_prefix_error(error, "%s %s is not a report from --guard-report: ", role, path);
	return report;
}

static Strings *read_list(const json_t *repair, const char *key, GError **error)
{
	Strings *list = json_to_strings(json_object_get(repair, key));
	if (!list && !*error)
		fail(error, "its repair.%s is not a list of texts", key);
	return list ? list : strings_new();
}

/* The command's own spelling of a flag: `--a b` and `-a=b` are one. */
static const Argument *find_flag(const Command *command, const char *text)
{
	g_autofree char *wanted = flag_normalize(text);
	for (guint i = command->arguments->len; i-- > 0;) {
		const Argument *argument = command->arguments->pdata[i];
		g_autofree char *given = flag_normalize(argument->text);
		if (argument_is_searchable(argument) && g_str_equal(given, wanted))
			return argument;
	}
	return NULL;
}

/* Takes from `added` the word that stands in a removed flag's place, if there is one. */
static char *take_replacement(const char *removed, Strings *added)
{
	g_autofree char *old_flag = flag_normalize(removed);
	size_t name_length = strcspn(old_flag, "=");
	for (guint i = 0; i < added->len; i++) {
		g_autofree char *new_flag = flag_normalize(added->pdata[i]);
		if (strcspn(new_flag, "=") == name_length &&
		    !strncmp(old_flag, new_flag, name_length))
			return g_ptr_array_steal_index(added, i);
	}
	return NULL;
}

static void add_flag_changes(const json_t *repair, const Command *command, Changes *changes,
			     GError **error)
{
	g_autoptr(Strings) removed = read_list(repair, "removed", error);
	g_autoptr(Strings) added = read_list(repair, "added", error);
	for (guint i = 0; i < added->len && !*error; i++)
		if (*(const char *)added->pdata[i] != '-' || !((const char *)added->pdata[i])[1])
			fail(error, "its repair adds '%s', which is not a flag",
			     (char *)added->pdata[i]);
	if (*error)
		return;

	for (guint i = removed->len; i-- > 0;) {
		const Argument *flag = find_flag(command, removed->pdata[i]);
		g_autofree char *word = take_replacement(removed->pdata[i], added);
		if (flag)
			g_ptr_array_insert(changes, 0,
					   word ? change_replacing(command, flag, word)
						: change_dropping(flag));
	}
	for (guint i = 0; i < added->len; i++)
		g_ptr_array_add(changes,
				change_adding(command_make(command, added->pdata[i], NULL)));
}

static void add_mends(const json_t *repair, Changes *changes, GError **error)
{
	g_autoptr(Strings) ids = read_list(repair, "mends", error);
	g_autoptr(Strings) texts = read_list(repair, "input_changes", error);
	/* Release 0.1.0 had two mends, and wrote only what they did. */
	for (guint i = 0; !json_object_get(repair, "mends") && i < texts->len; i++)
		strings_add(ids, g_str_has_prefix(texts->pdata[i], "decompress")
					 ? decompression_mend.id
					 : profile_mend.id);
	for (guint i = 0; i < ids->len && !*error; i++) {
		if (!mend_named(ids->pdata[i]))
			fail(error, "its mend '%s' is a later release's; upgrade boltguard",
			     (char *)ids->pdata[i]);
		g_ptr_array_add(changes, change_mending(ids->pdata[i]));
	}
}

/* Defects call for their mends, so these only have to be known. */
static void check_output_mends(const json_t *repair, GError **error)
{
	g_autoptr(Strings) ids = read_list(repair, "output_mends", error);
	for (guint i = 0; i < ids->len && !*error; i++)
		if (!output_mend_named(ids->pdata[i]))
			fail(error, "its mend '%s' is a later release's; upgrade boltguard",
			     (char *)ids->pdata[i]);
}

static double share_in(const json_t *report, const char *key)
{
	const json_t *share = json_object_get(report, key);
	return json_is_number(share) ? CLAMP(json_number_value(share), 0, 1) : NAN;
}

RecordedRepair *stored_report_repair(const json_t *report, const Command *command, GError **error)
{
	const json_t *repair = json_object_get(report, "repair");
	const char *result = json_string_value(json_object_get(report, "outcome"));
	g_autoptr(RecordedRepair) recorded = g_new0(RecordedRepair, 1);
	*recorded = (RecordedRepair){changes_new(),
				     g_strcmp0(result, result_id(RESULT_UNOPTIMIZED)) == 0,
				     share_in(report, "gain_kept"), share_in(report, "work_kept")};

	GError *problem = NULL;
	add_flag_changes(repair, command, recorded->changes, &problem);
	const char *bolt = json_string_value(json_object_get(repair, "bolt"));
	if (bolt)
		g_ptr_array_add(recorded->changes, change_using_bolt(bolt));
	add_mends(repair, recorded->changes, &problem);
	check_output_mends(repair, &problem);
	g_autoptr(Strings) skipped = read_list(repair, "skipped_functions", &problem);
	g_ptr_array_add(recorded->changes, change_skipping(skipped));

	/* `check` and `bisect` say "failed" beside a repair that passed. */
	bool has_repair = json_array_size(json_object_get(repair, "arguments")) > 0 ||
			  (result && !g_str_equal(result, result_id(RESULT_FAILED)));
	if (!problem && (!json_is_object(repair) || !has_repair))
		fail(&problem, "it records no repair");
	if (problem)
		g_propagate_error(error, problem);
	return problem ? NULL : g_steal_pointer(&recorded);
}

void recorded_repair_free(RecordedRepair *repair)
{
	g_ptr_array_unref(repair->changes);
	g_free(repair);
}
