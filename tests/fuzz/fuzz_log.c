#include "report/json_report.h"
#include "report/text_report.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	g_autoptr(Log) log = log_new();
	log_feed(log, STREAM_ERR, (const char *)data, size);
	log_finish(log);
	g_autoptr(Failure) failure =
		failure_from_run(&(ChildExit){.ending = ENDED_EXIT, .code = 1}, log);
	g_ptr_array_unref(failure_named_functions(failure));

	Settings settings = {0};
	g_autoptr(Outcome) outcome =
		outcome_new(&(Task){.mode = MODE_EXPLAIN, .settings = &settings});
	outcome->explanation = explanation_read((const char *)data, size);
	g_autofree char *text = text_report(outcome);
	g_autofree char *json = json_report(outcome);
	g_assert(g_utf8_validate(text, -1, NULL) && json && *json == '{');
	return 0;
}
