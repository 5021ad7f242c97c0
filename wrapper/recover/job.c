#include "recover/job.h"

#include <math.h>
#include <string.h>

#include "process/signals.h"
#include "recover/audit.h"
#include "recover/memory.h"
#include "recover/reproducer.h"
#include "support/error.h"
#include "support/files.h"

enum { FINAL_ATTEMPTS = 3 };

static bool publishes(const Result *result)
{
	return result->mode == MODE_DROP_IN;
}

static bool instruments(const Job *job)
{
	return arguments_enable(job->own->arguments, "instrument");
}

static const Trial *run_first(Job *job, const Result *result)
{
	Request request = {.purpose = PURPOSE_CANDIDATE, .config = job->own, .plain = true};
	if (!publishes(result))
		return lab_run(job->lab, request);
	const Trial *own = lab_run(job->lab, (Request){.purpose = PURPOSE_OWN, .config = job->own});
	text_set(&job->file, own->output);
	/* An instrumented binary is tested through a twin that writes a private profile. */
	bool needs_twin = trial_passed(own) && instruments(job) && result->settings->test;
	return needs_twin ? lab_run(job->lab, request) : own;
}

static void note_mistake(Result *result, const Failure *failure, bool shown)
{
	result->outcome = OUTCOME_FAILED;
	result->status = publishes(result) ? failure->status : 1;
	text_set(&result->mistake, failure->message);
	if (!shown)
		strings_add_all(result->mistake_lines, failure->errors);
}

/* What can be told without looking inside the inputs. */
static bool is_plain_mistake(const Job *job, const Result *result, const Trial *failed)
{
	const Rig *rig = &job->lab->rig;
	const Command *command = rig->command;
	if (!command->is_bolt)
		return failed->failure->blame == BLAME_USER;
	if (failed->failure->blame == BLAME_OPTIONS) {
		g_autoptr(Config) respelled = rescue_respelling(rig->command, failed);
		if (!respelled)
			return true;
	}
	return failed->failure->blame == BLAME_USER || !command->input ||
	       !elf_is_elf(command->input) ||
	       (command->profile && !g_file_test(command->profile, G_FILE_TEST_EXISTS)) ||
	       (publishes(result) && rig->destination.kind == DESTINATION_UNUSABLE);
}

/* Why no trial can tell anything with this profile, or NULL. */
static char *hopeless_profile(const Job *job, const Failure *failure)
{
	const Facts *facts = job->lab->rig.facts;
	const char *profile = job->lab->rig.command->profile;
	if (profile && !g_file_test(profile, G_FILE_TEST_IS_REGULAR))
		return g_strdup_printf("the profile %s is not a regular file, which BOLT needs",
				       profile);
	bool about_profile = failure->position.stage == STAGE_READ_PROFILE ||
			     strstr(failure->message, "profile");
	if (facts->refusal && about_profile)
		return g_strdup(facts->refusal);
	for (guint i = 0; facts->profile_is_unreadable && i < facts->findings->len; i++) {
		const Finding *finding = facts->findings->pdata[i];
		if (g_str_equal(finding->hazard->id, "unreadable-profile"))
			return g_strdup_printf("the profile is not worth mending: %s",
					       finding->detail);
	}
	return NULL;
}

static bool note_hopeless_profile(Job *job, Result *result, const Failure *failure)
{
	g_autofree char *reason = job->lab->rig.facts ? hopeless_profile(job, failure) : NULL;
	if (!reason)
		return false;
	note_mistake(result, failure, publishes(result));
	text_set(&result->mistake, reason);
	strings_addf(result->mistake_lines, "boltguard: %s", reason);
	return true;
}

static void note_warnings(Result *result, const Trial *verified)
{
	size_t count = 0;
	const Hazard *table = hazard_table(&count);
	for (size_t i = 0; i < count; i++)
		if (strings_contain(verified->warnings, table[i].id))
			result_warn(result, table[i].id, "%s %s", table[i].cause, table[i].remedy);
}

static void finish_passing(Job *job, Result *result, const Trial *passed)
{
	note_warnings(result, passed);
	if (result->mode != MODE_CHECK)
		return;
	audit_strip(&job->inquiry, passed, result);
	audit_skips(&job->inquiry, passed, result);
}

/* A candidate's side files were private, and its output may name them. */
static bool candidate_is_final(const Job *job, const Trial *candidate)
{
	const Arguments *arguments = candidate->config->arguments;
	return !candidate->has_side_files && !instruments(job) &&
	       !arguments_enable(arguments, "keep-tmp") &&
	       !arguments_have_trait(arguments, WRITES_FILE | LITTERS);
}

static bool produce_file(Job *job, const Trial *candidate)
{
	const Trial *trial =
		candidate->output && candidate_is_final(job, candidate) ? candidate : NULL;
	Request final = {.purpose = PURPOSE_FINAL, .config = candidate->config};
	for (; final.repeat < FINAL_ATTEMPTS && !(trial && trial_passed(trial)); final.repeat++)
		trial = lab_run(job->lab, final);
	text_set(&job->file, trial->output);
	return trial_passed(trial);
}

static void copy_input(Job *job, Result *result)
{
	Rig *rig = &job->lab->rig;
	GError *error = NULL;
	g_autofree char *folder = workspace_folder(rig->workspace, &error);
	g_free(job->file);
	job->file = folder ? g_build_filename(folder, rig->destination.name, NULL) : NULL;
	if (!folder || !file_copy(rig->command->input, job->file, &error))
		rig_fail(rig, error);
	result->outcome = OUTCOME_UNOPTIMIZED;
	result->status = 0;
	result->gain_kept = job->inquiry.full_gain > 0 ? 0 : NAN;
}

static void list_faults(const Job *job, Result *result, Solution solution)
{
	const Inquiry *inquiry = &job->inquiry;
	for (guint i = 0; inquiry->exhaustive && i < inquiry->faults->len; i++)
		if (!((const Fault *)inquiry->faults->pdata[i])->induced)
			faults_merge(result->faults, inquiry->faults->pdata[i]);
	if (!inquiry->exhaustive)
		faults_merge_path(result->faults,
				  solution.trial ? solution.last_fault : inquiry->dead_end);
}

static void describe_repair(const Job *job, Result *result, const Trial *verified)
{
	double full_gain = job->inquiry.full_gain;
	result_set_repair(result, &job->lab->rig, verified);
	if (full_gain > 0 && !result->repair->loss.unmeasured)
		result->gain_kept = verified->gain / full_gain;
}

static void conclude_drop_in(Job *job, Result *result, Solution solution)
{
	const Rig *rig = &job->lab->rig;
	unsigned allow = result->settings->allow;
	bool loses_debug_info =
		solution.trial && loss_of(rig, solution.trial->config, NAN).debug_info;
	bool permitted = solution.trial && (!loses_debug_info || (allow & ALLOW_DEBUG_INFO));
	if (permitted && produce_file(job, solution.trial)) {
		result->outcome = OUTCOME_REPAIRED;
		result->status = 0;
		describe_repair(job, result, solution.trial);
		finish_passing(job, result, solution.trial);
		return;
	}
	g_clear_pointer(&job->file, g_free);
	if (rig->writes_binary && (allow & ALLOW_UNOPTIMIZED))
		copy_input(job, result);
	else if (loses_debug_info && !permitted)
		result->needs_allow = "debug-info";
	else if (rig->writes_binary)
		result->needs_allow = "unoptimized";
}

static void prepare_bug_report(Job *job, Result *result)
{
	bool bisects = result->mode == MODE_BISECT;
	if (!result->faults->len)
		return;
	for (guint i = 0; bisects && i < result->faults->len; i++)
		reproducer_shorten(&job->inquiry, result->faults->pdata[i]);
	if (result->settings->bundle)
		reproducer_prepare_bundle(&job->inquiry, result->faults->pdata[0], result);
	if (bisects && result->command->is_bolt)
		reproducer_try_other_bolts(&job->inquiry, job->own, result);
}

static void search(Job *job, Result *result, const Trial *failed)
{
	Inquiry *inquiry = &job->inquiry;
	Lab *lab = job->lab;
	if (result->settings->budget)
		lab->deadline = now_seconds() + result->settings->budget;
	memory_begin_search(inquiry, job->cache, failed);
	Solution solution = rescue(inquiry, failed);
	if (!solution.trial && inquiry->refusal) {
		note_mistake(result, inquiry->refusal, false);
		return;
	}
	if (!solution.trial)
		solution = rescue_without_debug_info(inquiry, job->own);
	lab_end_guesses(lab);
	result->outcome = OUTCOME_FAILED;
	result->status = publishes(result) ? failed->failure->status : 1;
	list_faults(job, result, solution);
	if (publishes(result)) {
		conclude_drop_in(job, result, solution);
	} else if (solution.trial && result->command->is_bolt) {
		describe_repair(job, result, solution.trial);
		finish_passing(job, result, solution.trial);
	}
	prepare_bug_report(job, result);
	if (solution.trial && result->outcome == OUTCOME_REPAIRED && !lab->rig.error)
		memory_keep(inquiry, job->cache, solution.trial, result->faults,
			    candidate_is_final(job, solution.trial));
}

static void attempt(Job *job, Result *result)
{
	Rig *rig = &job->lab->rig;
	const Settings *settings = result->settings;
	if (publishes(result))
		memory_resume(&job->inquiry, job->cache);
	const Trial *first = run_first(job, result);
	if (rig->error)
		return;
	if (first->failure && is_plain_mistake(job, result, first)) {
		note_mistake(result, first->failure, publishes(result));
		return;
	}
	/* A healthy drop-in runs BOLT once, so there the version is only what its path says. */
	if (first->failure || !publishes(result))
		program_ask_version(rig->bolt, rig->supervisor);
	bool wants_facts =
		first->failure || result->mode == MODE_CHECK || settings->report || settings->junit;
	if (wants_facts && rig->command->is_bolt && !rig_inspect(rig))
		return;
	if (!first->failure) {
		result->outcome = OUTCOME_HEALTHY;
		result->gain_kept = first->gain > 0 ? 1 : NAN;
		finish_passing(job, result, first);
	} else if (!note_hopeless_profile(job, result, first->failure)) {
		search(job, result, first);
	}
}

static void begin(Job *job, Result *result)
{
	inquiry_init(&job->inquiry, job->lab);
	job->inquiry.exhaustive = result->mode == MODE_BISECT;
	job->inquiry.quick &= result->mode == MODE_DROP_IN;
}

/* A journal whose verdicts led nowhere may be out of date: the machine or the test has changed. */
static void attempt_without_journal(Job *job, Result *result)
{
	Command *command = result->command;
	lab_forget(job->lab);
	inquiry_clear(&job->inquiry);
	result_clear(result);
	result_init(result, result->mode, result->settings);
	result->command = command;
	result->bolt = job->lab->rig.bolt;
	begin(job, result);
	attempt(job, result);
}

Job *job_run(Result *result, Program *bolt, Observer observer, GError **error)
{
	const Settings *settings = result->settings;
	double start = now_seconds();
	Lab *lab = lab_new(settings, result->command, bolt, publishes(result), error);
	if (!lab)
		return NULL;
	g_autoptr(Job) job = g_new0(Job, 1);
	job->lab = lab;
	job->own = config_new(result->command->arguments);
	/* A bundle wants the logs, which the journal does not keep. */
	if (!settings->bundle && result->command->is_bolt)
		job->cache = cache_new(settings, mode_id(result->mode), result->command, bolt);
	lab->observer = observer;
	result->bolt = bolt;

	begin(job, result);
	attempt(job, result);
	const Trial *replayed = job->inquiry.replayed;
	bool fell_short = result->outcome == OUTCOME_FAILED ||
			  result->outcome == OUTCOME_UNOPTIMIZED || (replayed && replayed->failure);
	if (publishes(result) && fell_short && lab->replayed && !lab_has_stopped(lab))
		attempt_without_journal(job, result);
	if (!lab->rig.error && signals_interrupted())
		fail(&lab->rig.error, "interrupted");
	if (lab->rig.error) {
		g_propagate_error(error, g_steal_pointer(&lab->rig.error));
		g_ptr_array_set_size(result->faults, 0);
		return NULL;
	}
	if (result->outcome != OUTCOME_REPAIRED)
		memory_drop(&job->inquiry);
	if (result->outcome == OUTCOME_FAILED)
		g_clear_pointer(&job->file, g_free);
	result->facts = lab->rig.facts;
	result->trials = lab->runs;
	result->seconds = now_seconds() - start;
	result->from_cache = lab->replayed > 0;
	result->cut_short = lab->cut_short;
	return g_steal_pointer(&job);
}

bool job_publish(const Job *job, GError **error)
{
	return !job->file || destination_publish(&job->lab->rig.destination, job->file, error);
}

void job_free(Job *job)
{
	inquiry_clear(&job->inquiry);
	lab_free(job->lab);
	g_clear_pointer(&job->cache, cache_free);
	config_unref(job->own);
	g_free(job->file);
	g_free(job);
}
