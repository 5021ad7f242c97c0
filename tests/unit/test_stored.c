/* What users store: journals and baselines, whole and damaged. */
#include <string.h>

#include "explain/explanation.h"
#include "report/baseline.h"
#include "schedule/records.h"
#include "support/files.h"
#include "tests/unit/unit.h"

static GString *seed(const char *name)
{
	g_autofree char *path = g_build_filename("tests/fuzz/seeds", name, NULL);
	GString *text = file_read(path, 1 << 20, NULL);
	assert_non_null(text);
	return text;
}

static GString *damaged(const GString *text, GRand *random)
{
	GString *copy = g_string_new_len(text->str, (gssize)text->len);
	for (int edits = g_rand_int_range(random, 1, 4); edits > 0; edits--)
		copy->str[g_rand_int_range(random, 0, (gint32)copy->len)] =
			(char)g_rand_int(random);
	return g_rand_boolean(random) ? copy
				      : g_string_truncate(copy, g_rand_int(random) % copy->len);
}

static void a_damaged_record_is_missing_and_never_wrong(void **state G_GNUC_UNUSED)
{
	const char *keys[] = {"one", "two", "three"};
	g_autoptr(TempFile) path = temp_file("", 0);
	g_autoptr(Records) written = records_open(path);
	for (guint i = 0; i < G_N_ELEMENTS(keys); i++)
		records_put(written, keys[i], g_variant_new_uint32(i));
	g_autoptr(GString) whole = file_read(path, 1 << 20, NULL);
	g_autoptr(GRand) random = g_rand_new_with_seed(3);
	unsigned found = 0;
	for (int round = 0; round < 500; round++) {
		g_autoptr(GString) text = damaged(whole, random);
		g_autoptr(TempFile) copy = temp_file(text->str, (gssize)text->len);
		g_autoptr(Records) records = records_open(copy);
		for (guint i = 0; i < G_N_ELEMENTS(keys); i++) {
			g_autoptr(GVariant) value = records_get(records, keys[i], "u");
			assert_true(!value || g_variant_get_uint32(value) == i);
			found += value != NULL;
		}
	}
	assert_in_range(found, 1, 1499);
}

static void a_baseline_is_read_or_refused_with_a_reason(void **state G_GNUC_UNUSED)
{
	g_autoptr(GString) whole = seed("baseline/report.json");
	g_autoptr(Baseline) intact = baseline_parse(whole->str, whole->len, NULL);
	assert_non_null(intact);
	g_autoptr(GRand) random = g_rand_new_with_seed(4);
	for (int round = 0; round < 2000; round++) {
		g_autoptr(GString) text = damaged(whole, random);
		g_autoptr(GError) error = NULL;
		g_autoptr(Baseline) baseline = baseline_parse(text->str, text->len, &error);
		assert_true(!baseline != !error);
	}
}

static void a_damaged_log_names_a_tool_for_every_failure(void **state G_GNUC_UNUSED)
{
	g_autoptr(GString) whole = seed("log/crash.log");
	g_autoptr(GRand) random = g_rand_new_with_seed(5);
	unsigned recognised = 0;
	for (int round = 0; round < 300; round++) {
		g_autoptr(GString) text = damaged(whole, random);
		g_autoptr(Explanation) explanation = explanation_read(text->str, text->len);
		assert_true(!explanation->failure == !explanation->tool);
		recognised += explanation->failure != NULL;
	}
	assert_true(recognised > 100);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_damaged_record_is_missing_and_never_wrong),
		cmocka_unit_test(a_baseline_is_read_or_refused_with_a_reason),
		cmocka_unit_test(a_damaged_log_names_a_tool_for_every_failure),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
