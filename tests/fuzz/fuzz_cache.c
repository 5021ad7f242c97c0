#include "tests/fuzz/fuzz.h"
#include "trial/records.h"
#include "trial/trial.h"

static void use_values(const Records *records)
{
	g_autoptr(Strings) words =
		strings_from((const char *[]){"in", "-o", "out", "-icf=1", NULL});
	g_autoptr(Command) command = command_parse_text(words, true);
	g_autoptr(GVariant) stored = records_get(records, "key", CONFIG_VARIANT);
	g_autoptr(Config) config = stored ? config_from_variant(stored, command) : NULL;
	if (config)
		g_ptr_array_unref(config_spell(config, command, NULL));

	g_autoptr(GVariant) result = records_get(records, "key", TRIAL_VARIANT);
	g_autoptr(Config) own = config_new(command->arguments);
	Trial *trial = trial_new(&(Request){.config = own}, command, false);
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
