#include "plan/cost.h"
#include "run/trial.h"
#include "schedule/records.h"
#include "tests/fuzz/fuzz.h"

static void use_values(const Records *records)
{
	g_autoptr(Strings) words =
		strings_from((const char *[]){"in", "-o", "out", "-icf=1", NULL});
	g_autoptr(Command) command = command_parse_text(words, &bolt_tool);
	g_autoptr(Facts) facts = facts_new();
	g_autoptr(GVariant) stored = records_get(records, "key", PLAN_VARIANT);
	g_autoptr(Plan) plan = stored ? plan_from_variant(stored, command) : NULL;
	if (plan) {
		g_ptr_array_unref(plan_spell(plan, facts));
		cost_of(plan->changes, facts, 0);
	}

	g_autoptr(Plan) own = plan_new(command);
	g_autoptr(GVariant) result = records_get(records, "key", TRIAL_VARIANT);
	Session session = {&(Settings){0}, .command = command};
	Trial *trial = trial_new(&(Request){&own_run, .plan = own}, &session);
	if (result)
		trial_take_result(trial, result);
	if (trial->failure)
		g_assert(failure_is_same(trial->failure, trial->failure));
	trial_free(trial);
}

/* The input is read as a file, then as a value: a mutated line would only fail its checksum. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	g_autoptr(Records) records = records_open(fuzz_file(0, data, size));
	use_values(records);
	records_put(records, "key", g_variant_new_fixed_array(G_VARIANT_TYPE_BYTE, data, size, 1));
	use_values(records);
	return 0;
}
