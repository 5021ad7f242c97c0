#include "report/json_report.h"

#include "report/wording.h"

static json_t *failure_json(const Failure *failure)
{
	return json_pack("{ss s[] s[] so so so so so}", "kind", kind_id(failure->kind), "flags",
			 "functions", "message", json_text(failure->message), "signature",
			 json_taken_text(failure_signature(failure)), "stage",
			 json_text(stage_id(failure->position.stage)), "pass",
			 json_text(failure->position.pass), "stack", json_strings(failure->stack));
}

static json_t *fault_json(const Result *result, const Fault *fault)
{
	g_autoptr(Strings) flags = fault_flag_texts(fault);
	g_autoptr(Strings) functions = fault_blamed_functions(fault, result->mode == MODE_BISECT);
	g_autoptr(Strings) shortest =
		fault->shortest ? result_command_words(result, fault->shortest) : NULL;
	json_t *sets = json_array();
	for (guint i = 0; i < fault->function_sets->len; i++)
		json_array_append_new(sets, json_strings(fault->function_sets->pdata[i]));
	json_t *object = failure_json(fault->failure);
	json_object_update_new(
		object, json_pack("{so so sb sb so so so so so sb}", "flags", json_strings(flags),
				  "functions", json_strings(functions), "minimal", fault->minimal,
				  "flaky", fault->flaky, "function_sets", sets, "default_passes",
				  json_strings(fault->default_passes), "input",
				  json_text(fault->input_flaw), "hazard",
				  json_text(fault->finding ? fault->finding->hazard->id : NULL),
				  "command", json_strings(shortest), "accepted", fault->accepted));
	return object;
}

static json_t *faults_json(const Result *result)
{
	json_t *list = json_array();
	for (guint i = 0; i < result->faults->len; i++)
		json_array_append_new(list, fault_json(result, result->faults->pdata[i]));
	const Explanation *explanation = result->explanation;
	if (explanation && explanation->failure) {
		json_t *fault = failure_json(explanation->failure);
		if (explanation->function)
			json_array_append_new(json_object_get(fault, "functions"),
					      json_text(explanation->function));
		json_array_append_new(list, fault);
	}
	return list;
}

static json_t *repair_json(const Result *result)
{
	const Repair *repair = result->repair ? result->repair : &(Repair){0};
	return json_pack("{so so so so so sb}", "removed", json_strings(repair->removed), "added",
			 json_strings(repair->added), "skipped_functions",
			 json_strings(repair->skipped), "input_changes",
			 json_strings(repair->input_changes), "arguments",
			 json_strings(repair->arguments), "tested", repair->tested);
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

static json_t *hazards_json(const Result *result)
{
	const Explanation *explanation = result->explanation;
	const GPtrArray *findings = explanation	    ? explanation->suspects
				    : result->facts ? result->facts->findings
						    : NULL;
	const CompilerFault *known = explanation ? explanation->compiler_fault : NULL;
	json_t *list = json_array();
	if (known)
		json_array_append_new(list,
				      hazard_json(known->id, LEVEL_WARNING, g_strdup(known->cause),
						  known->remedy, g_strdup(known->url)));
	for (guint i = 0; findings && i < findings->len; i++)
		json_array_append_new(list, finding_json(findings->pdata[i]));
	return list;
}

static json_t *warnings_json(const Result *result)
{
	json_t *list = json_array();
	for (guint i = 0; i < result->warnings->len; i++) {
		const Warning *warning = &g_array_index(result->warnings, Warning, i);
		json_array_append_new(list, json_pack("{ss so}", "id", warning->id, "message",
						      json_text(warning->message)));
	}
	return list;
}

static json_t *other_bolts_json(const Result *result)
{
	json_t *list = json_array();
	for (guint i = 0; i < result->other_bolts->len; i++) {
		const OtherBolt *other = &g_array_index(result->other_bolts, OtherBolt, i);
		json_array_append_new(list,
				      json_pack("{so si sb so}", "program", json_text(other->name),
						"version", other->major, "passes", !other->failure,
						"failure", json_text(other->failure)));
	}
	return list;
}

static json_t *tool_json(const Result *result)
{
	const Explanation *explanation = result->explanation;
	if (explanation)
		return json_pack(
			"{so so so}", "program", json_text(explanation->tool), "version",
			json_text(explanation->version), "arguments",
			json_strings(explanation->command ? explanation->command->given : NULL));
	const Program *bolt = result->bolt;
	char *version = bolt->version || !bolt->major ? g_strdup(bolt->version)
						      : g_strdup_printf("%u", bolt->major);
	return json_pack("{so so so}", "program", json_text(bolt->name), "version",
			 json_taken_text(version), "arguments",
			 json_strings(result->command->given));
}

static json_t *explanation_json(const Explanation *explanation)
{
	if (!explanation)
		return json_null();
	return json_pack("{so so so}", "place", json_text(explanation->place), "node",
			 json_text(explanation->node), "next_command",
			 json_text(explanation->next_command));
}

char *json_report(const Result *result)
{
	json_t *facts = result->facts ? result->facts->json : NULL;
	g_autoptr(json_t) report =
		json_pack("{si ss so so so so so si so sb sb so so so so so sO? so}", "schema",
			  REPORT_SCHEMA, "command", mode_id(result->mode), "outcome",
			  json_text(outcome_id(result->outcome)), "faults", faults_json(result),
			  "repair", repair_json(result), "hazards", hazards_json(result),
			  "gain_kept", json_measure(result->gain_kept), "trials", result->trials,
			  "seconds", result->trials ? json_real(result->seconds) : json_null(),
			  "from_cache", result->from_cache, "cut_short", result->cut_short,
			  "needs_allow", json_text(result->needs_allow), "mistake",
			  json_text(result->mistake), "warnings", warnings_json(result), "tool",
			  tool_json(result), "other_versions", other_bolts_json(result), "facts",
			  facts, "explanation", explanation_json(result->explanation));
	g_autofree char *text = json_dumps(report, JSON_INDENT(2) | JSON_REAL_PRECISION(6));
	return g_strconcat(text, "\n", NULL);
}
