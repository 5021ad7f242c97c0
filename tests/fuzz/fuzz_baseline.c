#include "report/baseline.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	g_autoptr(GError) error = NULL;
	g_autoptr(Baseline) baseline = baseline_parse((const char *)data, size, &error);
	g_assert(!baseline != !error);
	if (!baseline)
		return 0;
	g_autoptr(Strings) words = strings_new();
	g_autoptr(Command) command = command_parse_text(words, &bolt_tool);
	Settings settings = {0};
	Program bolt = {.name = "llvm-bolt"};
	g_autoptr(Outcome) outcome = outcome_new(&(Task){MODE_CHECK, &settings, command, &bolt});
	baseline_apply(baseline, outcome);
	return 0;
}
