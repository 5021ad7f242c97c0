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
	g_autoptr(Command) command = command_parse_text(words, true);
	g_auto(Result) result;
	result_init(&result, MODE_CHECK, &(Settings){0});
	result.command = command;
	result.bolt = &(Program){.name = "llvm-bolt"};
	baseline_apply(baseline, &result);
	return 0;
}
