#include <string.h>

#include "profiles/profile_copy.h"
#include "tests/unit/unit.h"

#define CALL "1 main 1a 1 foo 0 0 1000"
#define LOOP "1 foo 8 1 foo 2 3 50"
#define LOAD "4 main 1a 3 [unknown] 1234 5"

static Profile *read_text(const char *text)
{
	g_autoptr(TempFile) path = temp_file(text, -1);
	return profile_read(path, NULL);
}

static char *mended(const char *bytes, gssize size)
{
	char *text = NULL;
	g_autoptr(TempFile) path = temp_file(bytes, size);
	g_autoptr(TempFile) copy = temp_file("", 0);
	assert_true(profile_write_copy(path, copy, NULL, NULL));
	assert_true(g_file_get_contents(copy, &text, NULL, NULL));
	return text;
}

static uint64_t samples(const Profile *profile, const char *name)
{
	return ((const ProfileFunction *)g_hash_table_lookup(profile->functions, name))->samples;
}

static void sums_a_clean_profile(void **state G_GNUC_UNUSED)
{
	g_autoptr(Profile) profile =
		read_text(CALL "\n" LOOP "  \n1 a\\ b 0 0 [unknown] 0 0 -4\n" LOAD "\n");
	assert_true(profile->bolt_reads_all && profile->lbr);
	assert_int_equal(profile->records, 4);
	assert_int_equal(samples(profile, "foo"), 1050);
	assert_int_equal(samples(profile, "a b"), 0);
	assert_int_equal(g_hash_table_size(profile->calls), 1);
}

static void reads_samples_without_lbr(void **state G_GNUC_UNUSED)
{
	g_autoptr(Profile) profile = read_text("no_lbr cycles:u\nboltedcollection\n1 foo 0 50\n");
	assert_true(profile->bolt_reads_all && !profile->lbr && profile->from_bolted_binary);
	assert_int_equal(samples(profile, "foo"), 50);
	assert_text(mended("no_lbr\n1 a 0 1\nno_lbr\n1 b 0 2\n", -1), "no_lbr\n1 a 0 1\n1 b 0 2\n");
}

static void tidies_what_editors_do(void **state G_GNUC_UNUSED)
{
	const char *variants[] = {CALL "\r\n" LOOP "\r\n",
				  CALL "\r" LOOP "\r",
				  "\xef\xbb\xbf" CALL "\n" LOOP "\n",
				  CALL "\n\n" LOOP "\n",
				  "# top\n" CALL " # why\n" LOOP "\n",
				  CALL "\n" LOOP,
				  " " CALL "\n1\tfoo\t8 1 foo 2 3 50\n"};
	for (size_t i = 0; i < G_N_ELEMENTS(variants); i++) {
		g_autoptr(Profile) profile = read_text(variants[i]);
		assert_false(profile->bolt_reads_all);
		assert_int_equal(profile->torn.count, 0);
		assert_text(mended(variants[i], -1), CALL "\n" LOOP "\n");
	}
	gsize size = 0;
	g_autofree char *wide = g_convert(CALL "\r\n", -1, "UTF-16", "UTF-8", NULL, &size, NULL);
	assert_text(mended(wide, (gssize)size), CALL "\n");
	assert_text(mended(LOAD "\n" CALL "\n", -1), CALL "\n" LOAD "\n");
}

static void noise_at_the_end_loses_nothing(void **state G_GNUC_UNUSED)
{
	g_autoptr(Profile) profile = read_text(CALL "\n\n# end\n");
	assert_true(profile->bolt_reads_all);
}

static void names_torn_lines(void **state G_GNUC_UNUSED)
{
	const char *reasons[] = {"too many fields", "bad hexadecimal offset", "bad count"};
	g_autoptr(Profile) profile = read_text(CALL "\n1 ma" CALL "\n1 a 0x1 1 b 0 0 1\n"
						    "1 a 1 1 b 0 0 99999999999999999999\n");
	assert_int_equal(profile->torn.count, 3);
	for (guint i = 0; i < 3; i++) {
		assert_int_equal(g_array_index(profile->torn.first, ProfileBlemish, i).line, i + 2);
		assert_string_equal(g_array_index(profile->torn.first, ProfileBlemish, i).reason,
				    reasons[i]);
	}
	assert_true(profile_is_unreadable(profile));
}

static void refuses_a_line_past_the_limit(void **state G_GNUC_UNUSED)
{
	g_autofree char *text = g_strnfill(PROFILE_LINE_LIMIT + 1, 'x');
	g_autoptr(TempFile) path = temp_file(text, -1);
	g_autoptr(GError) error = NULL;
	assert_null(profile_read(path, &error));
	assert_true(g_error_matches(error, PROFILE_ERROR, PROFILE_ERROR_LIMIT));
}

static void a_mended_copy_is_clean_and_keeps_every_record(void **state G_GNUC_UNUSED)
{
	static const char noise[] = " \t\r\n#\\01-x\xef";
	g_autoptr(GRand) random = g_rand_new_with_seed(7);
	for (int round = 0; round < 1500; round++) {
		char text[] = CALL "\n" LOOP "\n" CALL "\n" LOAD "\n";
		for (int edits = g_rand_int_range(random, 1, 5); edits > 0; edits--)
			text[g_rand_int_range(random, 0, sizeof text - 1)] =
				noise[g_rand_int_range(random, 0, sizeof noise - 1)];
		g_autofree char *copy = mended(text, -1);
		g_autoptr(Profile) before = read_text(text);
		g_autoptr(Profile) after = read_text(copy);
		assert_int_equal(after->records, before->records);
		assert_int_equal(after->torn.count + after->untidy.count, 0);
	}
}

static void reads_yaml_and_notices_a_cut(void **state G_GNUC_UNUSED)
{
	const char *cut =
		"---\nheader:\n  profile-flags: [ sample ]\nfunctions:\n  - name: 'f/1(*2)'\n"
		"    exec: 3\n    blocks:\n      - succ: [ { bid: 2, cnt: 4 } ]\n";
	g_autofree char *whole = g_strconcat(cut, "...\n", NULL);
	g_autoptr(Profile) profile = read_text(whole);
	assert_int_equal(profile->format, PROFILE_YAML);
	assert_int_equal(samples(profile, "f/1"), 7);
	assert_true(!profile->lbr && !profile->torn.count);
	g_autoptr(Profile) damaged = read_text(cut);
	assert_int_equal(damaged->torn.count, 1);
	g_autoptr(Profile) perf = read_text("PERFILE2....");
	assert_int_equal(perf->format, PROFILE_PERF);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(sums_a_clean_profile),
		cmocka_unit_test(reads_samples_without_lbr),
		cmocka_unit_test(tidies_what_editors_do),
		cmocka_unit_test(noise_at_the_end_loses_nothing),
		cmocka_unit_test(names_torn_lines),
		cmocka_unit_test(refuses_a_line_past_the_limit),
		cmocka_unit_test(a_mended_copy_is_clean_and_keeps_every_record),
		cmocka_unit_test(reads_yaml_and_notices_a_cut),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
