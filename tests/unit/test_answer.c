#include "unit.h"

#include "report/answer.h"

static void what_was_not_inspected_gets_no_yes(void **state G_GNUC_UNUSED)
{
	g_autoptr(Facts) facts = facts_new();
	Outcome outcome = {
		.command = &(Command){.input = "app"}, .bolt = &(Program){0}, .facts = facts};
	g_auto(Answer) whole = answer_for(&outcome);
	assert_string_equal(whole.verdict, "yes");

	facts->gap = g_strdup("the binary could not be inspected");
	g_auto(Answer) partial = answer_for(&outcome);
	assert_string_equal(partial.verdict, "risky");
	assert_non_null(strstr(partial.sentence, facts->gap));
}

int main(void)
{
	const struct CMUnitTest tests[] = {cmocka_unit_test(what_was_not_inspected_gets_no_yes)};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
