#include "report/json_report.h"

#include "report/answer.h"
#include <inttypes.h>

#include "report/wording.h"

static json_t *failure_json(const Failure *failure)
{
	return json_pack("{ss s[] s[] so so so so so so}", "kind", kind_id(failure->kind), "flags",
			 "functions", "message", json_text(failure->message), "signature",
			 json_taken_text(failure_signature(failure)), "stage",
			 json_text(stage_id(failure->position.stage)), "pass",
			 json_text(failure->position.pass), "stack", json_strings(failure->stack),
			 "test_output", json_text(failure->by_test ? failure->test_output : NULL));
}

static json_t *fault_json(const Outcome *outcome, const Fault *fault)
{
	g_autoptr(Strings) flags = fault_flag_texts(fault);
	g_autoptr(Strings) functions = fault_blamed_functions(fault, outcome->mode == MODE_BISECT);
	g_autoptr(Strings) shortest =
		fault->shortest ? outcome_command_words(outcome, fault->shortest) : NULL;
	json_t *sets = json_array();
	for (guint i = 0; i < fault->function_sets->len; i++)
		json_array_append_new(sets, json_strings(fault->function_sets->pdata[i]));
	json_t *object = failure_json(fault->failure);
	json_object_update_new(
		object, json_pack("{so so sb sb sb so so so so so sb}", "flags",
				  json_strings(flags), "functions", json_strings(functions),
				  "more_functions", fault->more_functions, "minimal",
				  fault->minimal, "flaky", fault->flaky, "function_sets", sets,
				  "default_passes", json_strings(fault->default_passes), "input",
				  json_text(fault->flaw ? fault->flaw->what : NULL), "hazard",
				  json_text(fault->finding ? fault->finding->hazard->id : NULL),
				  "command", json_strings(shortest), "accepted", fault->accepted));
	return object;
}

static json_t *faults_json(const Outcome *outcome)
{
	json_t *list = json_array();
	for (guint i = 0; i < outcome->faults->len; i++)
		json_array_append_new(list, fault_json(outcome, outcome->faults->pdata[i]));
	const Explanation *explanation = outcome->explanation;
	if (explanation && explanation->failure) {
		json_t *fault = failure_json(explanation->failure);
		json_object_set_new(fault, "functions", json_strings(explanation->functions));
		json_array_append_new(list, fault);
	}
	return list;
}

static json_t *repair_json(const Outcome *outcome)
{
	const Repair *repair = outcome->repair ? outcome->repair : &(Repair){0};
	return json_pack("{so so so so so so so so so sb sb}", "bolt",
			 repair->bolt ? json_text(repair->bolt) : json_null(), "removed",
			 json_strings(repair->removed), "added", json_strings(repair->added),
			 "skipped_functions", json_strings(repair->skipped), "input_changes",
			 json_strings(repair->input_changes), "mends", json_strings(repair->mends),
			 "output_changes", json_strings(repair->output_changes), "output_mends",
			 json_strings(repair->output_mends), "arguments",
			 json_strings(repair->arguments), "tested", repair->tested, "recorded",
			 outcome->is_recorded);
}

static json_t *hazard_json(const char *id, Level level, char *message, const char *remedy,
			   char *url)
{
	return json_pack("{ss ss so ss so s[] s[]}", "id", id, "level", level_id(level), "message",
			 json_taken_text(message), "remedy", remedy, "upstream",
			 json_taken_text(url), "flags", "functions");
}

static json_t *finding_json(const Finding *finding)
{
	const Hazard *hazard = finding->hazard;
	g_autoptr(Strings) flags = finding_flag_texts(finding);
	json_t *object = hazard_json(hazard->id, finding->level, finding_message(finding),
				     hazard->remedy, hazard_url(hazard));
	json_object_set_new(object, "flags", json_strings(flags));
	json_object_set_new(object, "functions", json_strings(finding->functions));
	return object;
}

static json_t *suspect_json(const Suspect *suspect)
{
	json_t *object = hazard_json(suspect->id, suspect->level, g_strdup(suspect->cause),
				     suspect->remedy, g_strdup(suspect->url));
	json_object_set_new(object, "flags", json_strings(suspect->flags));
	json_object_set_new(object, "changes", json_strings(suspect->changes));
	return object;
}

static json_t *hazards_json(const Outcome *outcome)
{
	const Explanation *explanation = outcome->explanation;
	json_t *list = json_array();
	for (guint i = 0; explanation && i < explanation->suspects->len; i++)
		json_array_append_new(list, suspect_json(explanation->suspects->pdata[i]));
	for (guint i = 0; outcome->facts && i < outcome->facts->findings->len; i++)
		json_array_append_new(list, finding_json(outcome->facts->findings->pdata[i]));
	return list;
}

static json_t *warnings_json(const Outcome *outcome)
{
	json_t *list = json_array();
	for (guint i = 0; i < outcome->warnings->len; i++) {
		const Warning *warning = &g_array_index(outcome->warnings, Warning, i);
		json_array_append_new(list, json_pack("{ss so}", "id", warning->id, "message",
						      json_text(warning->message)));
	}
	return list;
}

static json_t *other_bolts_json(const Outcome *outcome)
{
	json_t *list = json_array();
	for (guint i = 0; i < outcome->other_bolts->len; i++) {
		const OtherBolt *other = &g_array_index(outcome->other_bolts, OtherBolt, i);
		json_array_append_new(list,
				      json_pack("{so si sb so}", "program", json_text(other->name),
						"version", other->major, "passes", !other->failure,
						"failure", json_text(other->failure)));
	}
	return list;
}

static json_t *tool_json(const Outcome *outcome)
{
	const Explanation *explanation = outcome->explanation;
	if (explanation)
		return json_pack(
			"{so so so}", "program", json_text(explanation->tool), "version",
			json_text(explanation->version), "arguments",
			json_strings(explanation->command ? explanation->command->given : NULL));
	const Program *bolt = outcome->bolt ? outcome->bolt : &(Program){0};
	char *version = bolt->version || !bolt->major ? g_strdup(bolt->version)
						      : g_strdup_printf("%u", bolt->major);
	return json_pack("{so so so}", "program", json_text(bolt->name), "version",
			 json_taken_text(version), "arguments",
			 json_strings(outcome->command ? outcome->command->given : NULL));
}

static json_t *defect_json(const Defect *defect)
{
	char *address = defect->address ? g_strdup_printf("0x%" PRIx64, defect->address) : NULL;
	return json_pack("{so ss so so so so so so so}", "check",
			 json_text(defect_traits(defect->kind)->check), "level",
			 level_id(defect->level), "function", json_text(defect->function),
			 "address", json_taken_text(address), "message", json_text(defect->message),
			 "kind", json_text(defect_id(defect->kind)), "input",
			 json_text(defect->before), "output", json_text(defect->after), "source",
			 json_text(defect->source));
}

static json_t *verification_json(const Verification *verification)
{
	if (!verification)
		return json_null();
	json_t *unproved = json_array(), *defects = json_array();
	for (guint i = 0; i < verification->unproved->len; i++) {
		const Unproved *each = &g_array_index(verification->unproved, Unproved, i);
		json_array_append_new(unproved,
				      json_pack("{so so}", "function", json_text(each->function),
						"reason", json_text(each->reason)));
	}
	for (guint i = 0; i < verification->defects->len; i++)
		json_array_append_new(defects, defect_json(verification_defect(verification, i)));

	return json_pack(
		"{ss s{si si si si} so so}", "level", verify_level_id(verification->level),
		"functions", "rewritten", verification->rewritten, "proved", verification->proved,
		"unproved", verification->rewritten - verification->proved - verification->refuted,
		"refuted", verification->refuted, "unproved", unproved, "defects", defects);
}

static json_t *explanation_json(const Explanation *explanation)
{
	if (!explanation)
		return json_null();
	const char *advised = explanation->helping_command;
	return json_pack(
		"{so so so so so so so so sb}", "flags", json_strings(explanation->flags),
		"next_step", json_text(explanation->part ? explanation->part->next_step : NULL),
		"place", json_text(explanation->place), "node", json_text(explanation->node),
		"next_command", json_text(explanation->help == HELP_BISECT ? advised : NULL),
		"advised_command", json_text(advised), "errors", json_strings(explanation->errors),
		"later_errors", json_strings(explanation->other_failures), "quoted",
		explanation->is_quoted);
}

static json_t *answer_json(const Outcome *outcome)
{
	if (outcome->mode != MODE_INSPECT || !outcome->facts)
		return json_null();
	g_auto(Answer) answer = answer_for(outcome);
	return json_pack("{ss so so}", "verdict", answer.verdict, "message",
			 json_text(answer.sentence), "changes", json_strings(answer.changes));
}

static json_t *footprint_json(const Footprint *each)
{
	return json_pack("{so so so so so so so}", "lines", json_count(each->lines), "pages",
			 json_count(each->pages), "instructions", json_count(each->instructions),
			 "taken_branches", json_count(each->taken_branches), "line_misses",
			 json_count(each->line_misses), "page_misses",
			 json_count(each->page_misses), "work", json_integer(footprint_work(each)));
}

static json_t *footprints_json(const Footprints *footprints)
{
	if (!footprints)
		return json_null();
	return json_pack("{so so}", "input", footprint_json(&footprints->input), "output",
			 footprint_json(&footprints->output));
}

static json_t *speedup_json(const Speedup *speedup)
{
	if (!speedup->rounds)
		return json_null();
	return json_pack("{so so so so so so}", "speedup", json_measure(speedup->median), "low",
			 json_measure(speedup->low), "high", json_measure(speedup->high), "rounds",
			 json_count(speedup->rounds), "input_seconds",
			 json_measure(speedup->input_seconds), "output_seconds",
			 json_measure(speedup->output_seconds));
}

char *json_report(const Outcome *outcome)
{
	const Loss *loss = outcome->repair ? &outcome->repair->loss : &(Loss){0};
	const struct {
		const char *key;
		json_t *value;
	} fields[] = {
		{"schema", json_integer(REPORT_SCHEMA)},
		{"command", json_text(mode_id(outcome->mode))},
		{"outcome", json_text(result_id(outcome->result))},
		{"error", json_text(outcome->error)},
		{"faults", faults_json(outcome)},
		{"repair", repair_json(outcome)},
		{"verification", verification_json(outcome->verification)},
		{"hazards", hazards_json(outcome)},
		{"gain_kept", json_measure(outcome->gain_kept)},
		{"work_kept", json_measure(outcome->work_kept)},
		{"layout_lost", json_strings(loss->unmeasured)},
		{"footprint", footprints_json(outcome_footprints(outcome))},
		{"bench", speedup_json(&outcome->speedup)},
		{"input_lost", json_strings(loss->input_losses)},
		{"demands_lost",
		 json_strings(outcome->repair ? loss->demands : outcome->demands_lost)},
		{"trials", json_count(outcome->trials)},
		{"seconds", outcome->seconds > 0 ? json_real(outcome->seconds) : json_null()},
		{"from_cache", json_boolean(outcome->from_cache)},
		{"cut_short", json_boolean(outcome->cut_short)},
		{"needs_allow", json_taken_text(allow_words(outcome->needs_allow))},
		{"mistake", json_text(outcome->mistake)},
		{"warnings", warnings_json(outcome)},
		{"tool", tool_json(outcome)},
		{"other_versions", other_bolts_json(outcome)},
		{"facts", outcome->facts ? json_incref(outcome->facts->json) : NULL},
		{"answer", answer_json(outcome)},
		{"explanation", explanation_json(outcome->explanation)},
	};
	g_autoptr(json_t) report = json_object();
	for (size_t i = 0; i < G_N_ELEMENTS(fields); i++)
		json_object_set_new(report, fields[i].key,
				    fields[i].value ? fields[i].value : json_null());

	g_autofree char *text = json_dumps(report, JSON_INDENT(2) | JSON_REAL_PRECISION(6));
	return g_strconcat(text, "\n", NULL);
}
