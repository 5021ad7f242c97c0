/* Command lines, response files and function names. */
#include <string.h>

#include "bolt/function_names.h"
#include "bolt/response_file.h"
#include "bolt/spelling.h"
#include "plan/plan.h"
#include "tests/unit/unit.h"

static Command *parse_for(const char *line, bool is_bolt)
{
	g_auto(GStrv) vector = NULL;
	assert_true(g_shell_parse_argv(line, NULL, &vector, NULL));
	g_autoptr(Strings) words = strings_from((const char *const *)vector);
	return command_parse(words, is_bolt ? &bolt_tool : &other_tool, NULL);
}

static char *joined(Arguments *taken)
{
	g_autoptr(Arguments) arguments = taken;
	g_autoptr(Strings) texts = arguments_texts(arguments);
	return strings_join(texts, "|");
}

static char *searchable(const char *line, bool is_bolt)
{
	g_autoptr(Command) command = parse_for(line, is_bolt);
	g_autoptr(Plan) plan = plan_new(command);
	return joined(plan_searchable(plan));
}

static void the_flag_table_is_sorted(void **state G_GNUC_UNUSED)
{
	size_t count = 0;
	const FlagInfo *table = bolt_flag_table(&count);
	for (size_t i = 1; i < count; i++)
		assert_true(strcmp(table[i - 1].name, table[i].name) < 0);
}

static void each_flag_has_one_class(void **state G_GNUC_UNUSED)
{
	size_t count = 0;
	const FlagInfo *table = bolt_flag_table(&count);
	for (size_t i = 0; i < count; i++) {
		unsigned classes =
			table[i].traits & (OPTIMIZATION | DEMAND | GATE | MODE | BYPRODUCT);
		assert_int_equal(__builtin_popcount(classes), 1);
	}
}

static void finds_the_files_in_every_spelling(void **state G_GNUC_UNUSED)
{
	const char *lines[] = {
		"in -o out -data=p",	     "--o=out --data p in",
		"-b p -lite in -o x -o out", "-instrument in -o=out -data=old -data p ''",
		"-o out -b=p -- in",	     "-novel 7 in -o out -b p",
		"-novel in -o out -b p"};
	for (size_t i = 0; i < G_N_ELEMENTS(lines); i++) {
		g_autoptr(Command) command = parse_for(lines[i], true);
		assert_string_equal(command->input, "in");
		assert_string_equal(command->output, "out");
		assert_string_equal(command->profile, "p");
	}
	g_autoptr(Command) command = parse_for("in -o out -data=p -data=", true);
	assert_null(command->profile);
}

static void an_option_stays_with_its_value(void **state G_GNUC_UNUSED)
{
	assert_text(
		searchable("in -o out --reorder-blocks ext-tsp -lite 0 -novel 7 -other ''", true),
		"--reorder-blocks ext-tsp|-lite|-novel 7|-other");
	assert_text(
		searchable(
			"-O2 -target bpf -Xclang -load -Xclang x.so -mllvm -a -c /bin/sh -oout.o",
			false),
		"-O2|-target bpf|-Xclang -load -Xclang x.so|-mllvm -a");
}

static void a_repeat_goes_with_the_flag_that_overrides_it(void **state G_GNUC_UNUSED)
{
	g_autoptr(Command) command = parse_for("in -icf=1 -lite -icf=0", true);
	g_autoptr(Plan) plan = plan_new(command);
	assert_text(joined(plan_searchable(plan)), "-lite|-icf=0");
	assert_false(arguments_enable(command->arguments, "icf"));
	g_autoptr(Plan) without =
		plan_with_one(plan, change_dropping(arguments_find(command->arguments, "icf")));
	assert_text(joined(plan_spell(without, NULL)), "in|-lite");
}

static void a_plan_survives_storage(void **state G_GNUC_UNUSED)
{
	g_autoptr(Command) command = parse_for("-icf=all -- in", true);
	g_autoptr(Plan) own = plan_new(command);
	g_autoptr(Plan) respelled = plan_with_one(
		own, change_respelling(command, command->arguments->pdata[0], "-icf=1"));
	g_autoptr(Strings) functions = strings_from((const char *[]){"f.cold/1", "a,b", NULL});
	g_autoptr(Plan) plan = plan_with_one(respelled, change_skipping(functions));
	g_autoptr(GVariant) stored = g_variant_ref_sink(plan_to_variant(plan));
	g_autoptr(Plan) loaded = plan_from_variant(stored, command);
	assert_text(joined(plan_spell(loaded, NULL)), "-icf=1|-skip-funcs=f\\.cold/1,a.b|--|in");
}

static char *split(const char *text)
{
	g_autoptr(Strings) words = response_split(text, strlen(text));
	return strings_join(words, "|");
}

static void splits_a_response_file_as_llvm_does(void **state G_GNUC_UNUSED)
{
	assert_text(split("-a\r\n\t-b='x y'z \"\" #c $D"), "-a|-b=x yz|#c|$D");
	assert_text(split("'a\\'b\\n' c\\\nd \"open end"), "a'bn|c\nd|open end");
}

static void any_words_survive_a_response_file(void **state G_GNUC_UNUSED)
{
	static const char alphabet[] = "ab '\"\\\n\t\r@\xff";
	g_autoptr(GRand) random = g_rand_new_with_seed(1);
	for (int round = 0; round < 2000; round++) {
		g_autoptr(Strings) words = strings_new();
		for (int count = g_rand_int_range(random, 0, 5); count > 0; count--) {
			char word[8] = "";
			for (int i = g_rand_int_range(random, 1, sizeof word); i-- > 0;)
				word[i] =
					alphabet[g_rand_int_range(random, 0, sizeof alphabet - 1)];
			strings_add(words, word);
		}
		g_autofree char *text = response_join(words);
		g_autoptr(Strings) read = response_split(text, strlen(text));
		assert_true(strings_equal(words, read));
	}
}

static bool skips(const char *pattern, const char *name)
{
	g_autoptr(Strings) patterns = strings_from((const char *[]){pattern, NULL});
	g_autoptr(Strings) names = strings_from((const char *[]){name, NULL});
	g_autoptr(FunctionMatcher) matcher = function_matcher_new(patterns, NULL);
	return function_matcher_matches(matcher, names);
}

static void matches_function_names_as_bolt_does(void **state G_GNUC_UNUSED)
{
	assert_true(skips("foo|zzz", "foobar"));
	assert_false(skips("(foo|zzz)", "foobar"));
	assert_false(skips("loc", "loc/1"));
	assert_false(skips("(", "("));
	g_autofree char *pattern = function_pattern("a.b$c(*)/1");
	assert_true(skips(pattern, "a.b$c(*)/1"));
	assert_false(skips(pattern, "aXb$c(*)/1"));
	assert_text(function_readable("_ZN1a1fEi/1"), "_ZN1a1fEi/1 [a::f(int)]");
	assert_text(function_stem("match.lto_priv.0/1"), "match");
}

static void respells_no_less_safely(void **state G_GNUC_UNUSED)
{
	g_autoptr(Command) command = parse_for("-icf=safe -icf=saef -keep-nops", true);
	assert_string_equal(spelling_for(command->arguments->pdata[0])->replacement, "-icf=0");
	assert_null(spelling_for(command->arguments->pdata[1]));
	assert_null(spelling_for(command->arguments->pdata[2])->replacement);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_flag_table_is_sorted),
		cmocka_unit_test(each_flag_has_one_class),
		cmocka_unit_test(finds_the_files_in_every_spelling),
		cmocka_unit_test(an_option_stays_with_its_value),
		cmocka_unit_test(a_repeat_goes_with_the_flag_that_overrides_it),
		cmocka_unit_test(a_plan_survives_storage),
		cmocka_unit_test(splits_a_response_file_as_llvm_does),
		cmocka_unit_test(any_words_survive_a_response_file),
		cmocka_unit_test(matches_function_names_as_bolt_does),
		cmocka_unit_test(respells_no_less_safely),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
