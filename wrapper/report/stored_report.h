/* Reports of earlier runs, read back. */
#pragma once

#include "job/job.h"
#include "support/json.h"

/* Fails unless the text has a schema that we know, and a list of faults. */
json_t *stored_report_parse(const char *text, size_t size, GError **error);
/* `role` names the file in an error: "the baseline". */
json_t *stored_report_read(const char *path, const char *role, GError **error);

/* The report's repair, for this command. A change of a flag that the command lacks is left out. */
RecordedRepair *stored_report_repair(const json_t *report, const Command *command, GError **error);
void recorded_repair_free(RecordedRepair *repair);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RecordedRepair, recorded_repair_free)
