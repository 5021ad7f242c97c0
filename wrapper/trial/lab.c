#include "trial/lab.h"

#include "process/resources.h"
#include "support/files.h"

enum { TRIAL_LIMIT = 5000, LAUNCHED_JOBS = 8 };

Lab *lab_new(const Settings *settings, Command *command, Program *bolt, bool publishes,
	     GError **error)
{
	g_autoptr(Lab) lab = g_new0(Lab, 1);
	lab->trials =
		g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)trial_free);
	lab->active = g_ptr_array_new();
	lab->prefetched = g_ptr_array_new();
	if (!settings->jobs)
		lab->jobserver = jobserver_connect(g_getenv("MAKEFLAGS"));
	return rig_init(&lab->rig, settings, command, bolt, publishes, error)
		       ? g_steal_pointer(&lab)
		       : NULL;
}

void lab_end_guesses(Lab *lab)
{
	supervisor_free(lab->rig.supervisor);
	lab->rig.supervisor = supervisor_new();
	for (guint i = 0; i < lab->active->len; i++)
		runner_abandon(lab->active->pdata[i]);
	g_ptr_array_set_size(lab->active, 0);
	g_ptr_array_set_size(lab->prefetched, 0);
}

void lab_forget(Lab *lab)
{
	lab_end_guesses(lab);
	g_hash_table_remove_all(lab->trials);
	if (lab->journal)
		records_discard(lab->journal);
	lab->asked = lab->replayed = 0;
	lab->no_guesses = lab->cut_short = false;
}

void lab_free(Lab *lab)
{
	lab_end_guesses(lab);
	g_hash_table_unref(lab->trials);
	g_ptr_array_unref(lab->active);
	g_ptr_array_unref(lab->prefetched);
	g_clear_pointer(&lab->jobserver, jobserver_free);
	rig_clear(&lab->rig);
	g_free(lab);
}

static Trial *find_or_add(Lab *lab, const Request *request, bool consult_journal)
{
	const Rig *rig = &lab->rig;
	Trial *trial = trial_new(request, rig->command, rig->settings->test && rig->writes_binary);
	Trial *known = g_hash_table_lookup(lab->trials, trial->key);
	if (known) {
		trial_free(trial);
		return known;
	}
	g_hash_table_insert(lab->trials, trial->key, trial);
	g_autoptr(GVariant) result = lab->journal && consult_journal
					     ? records_get(lab->journal, trial->key, TRIAL_VARIANT)
					     : NULL;
	if (result) {
		trial_take_result(trial, result);
		lab->replayed++;
		lab->rig.longest_seconds = MAX(rig->longest_seconds, trial->seconds);
	}
	return trial;
}

Trial *lab_trial(Lab *lab, Request request)
{
	return find_or_add(lab, &request, request.purpose != PURPOSE_FINAL);
}

void lab_record(const Lab *lab, const Trial *trial)
{
	/* A real run that passed is wanted for its files, which the journal does not hold. */
	if (lab->journal && (trial->failure || trial->purpose > PURPOSE_FINAL))
		records_put(lab->journal, trial->key, trial_result_to_variant(trial));
}

unsigned lab_width(Lab *lab)
{
	const Rig *rig = &lab->rig;
	if (rig->settings->jobs)
		return rig->settings->jobs;
	if (rig->launcher)
		return LAUNCHED_JOBS;
	/* A trial that passes gets further than the run that failed, and takes more. */
	uint64_t needed = MAX(rig->peak_bytes + rig->peak_bytes / 2, 1);
	/* What is free while nothing runs: a trial that has just started has not grown yet. */
	if (!lab->active->len || !lab->cores) {
		lab->free_memory = resources_free_memory(false);
		lab->cores = resources_cores();
	}
	uint64_t held = lab->free_memory / needed;
	return (unsigned)CLAMP(held, 1, lab->cores);
}

bool lab_has_stopped(const Lab *lab)
{
	return lab->rig.error || lab->cut_short;
}

void lab_prefetch(Lab *lab, Trial *trial)
{
	if (!lab->no_guesses && !g_ptr_array_find(lab->prefetched, trial, NULL))
		g_ptr_array_add(lab->prefetched, trial);
}

void lab_withdraw(Lab *lab, Trial *trial)
{
	g_ptr_array_remove(lab->prefetched, trial);
}

static void start(Lab *lab, Trial *trial)
{
	lab->runs++;
	g_ptr_array_add(lab->active, trial);
	runner_start(&lab->rig, trial);
}

const Trial *lab_start_afresh(Lab *lab, Request request)
{
	Trial *trial = find_or_add(lab, &request, false);
	trial->verified_before = true;
	g_ptr_array_add(lab->prefetched, trial);
	start(lab, trial);
	return trial;
}

static void collect_finished(Lab *lab)
{
	for (guint i = 0; i < lab->active->len;) {
		const Trial *trial = lab->active->pdata[i];
		if (trial->runner) {
			i++;
			continue;
		}
		g_ptr_array_remove_index(lab->active, i);
		if (trial->state != TRIAL_DONE)
			continue;
		lab_record(lab, trial);
		lab->finished++;
		if (lab->observer.on_trial)
			lab->observer.on_trial(lab->observer.context, trial, lab->rig.command,
					       lab->finished);
	}
}

static void add_unfinished(GPtrArray *plan, const GPtrArray *trials)
{
	for (guint i = 0; trials && i < trials->len; i++)
		if (((const Trial *)trials->pdata[i])->state != TRIAL_DONE &&
		    !g_ptr_array_find(plan, trials->pdata[i], NULL))
			g_ptr_array_add(plan, trials->pdata[i]);
}

static unsigned take_slots(Lab *lab, const GPtrArray *plan)
{
	unsigned slots = plan->len > 1 ? MIN(lab_width(lab), plan->len) : 1;
	if (!lab->jobserver || lab->rig.launcher)
		return slots;
	/* Tokens of trials that are being cancelled are kept until those have ended. */
	unsigned held = jobserver_hold(lab->jobserver, MAX(slots, lab->active->len) - 1);
	return MIN(slots, held + 1);
}

static void start_next_test(Lab *lab, const GPtrArray *plan)
{
	Trial *next = NULL;
	GError *error = NULL;
	for (guint i = 0; i < lab->active->len; i++)
		if (((const Trial *)lab->active->pdata[i])->state == TRIAL_TESTING)
			return;
	for (guint i = plan->len; i-- > 0;)
		if (((const Trial *)plan->pdata[i])->state == TRIAL_AWAITING_TEST)
			next = plan->pdata[i];
	if (next && !tester_calibrate(&lab->tester, &lab->rig, &error))
		rig_fail(&lab->rig, error);
	else if (next)
		runner_test(next, &lab->tester);
}

/* The plan is in order of need, and starts with the trial that is waited for. */
static void follow(Lab *lab, const GPtrArray *plan)
{
	const Trial *awaited = plan->pdata[0];
	unsigned slots = take_slots(lab, plan);
	bool crowded = awaited->state == TRIAL_IDLE && lab->active->len >= slots;
	for (guint i = 0; i < lab->active->len; i++) {
		Trial *trial = lab->active->pdata[i];
		guint place = 0;
		bool planned = g_ptr_array_find((GPtrArray *)plan, trial, &place);
		bool is_guess = !g_ptr_array_find(lab->prefetched, trial, NULL);
		if (trial->runner && (!planned || (crowded && is_guess && place >= slots)))
			runner_cancel(trial);
	}
	collect_finished(lab);
	for (guint i = 0; i < plan->len && lab->active->len < slots && !lab->rig.error; i++)
		if (((const Trial *)plan->pdata[i])->state == TRIAL_IDLE)
			start(lab, plan->pdata[i]);
	start_next_test(lab, plan);
}

const Trial *lab_await(Lab *lab, Trial *trial, const GPtrArray *likely)
{
	/* The repair in hand is still written when the search has been cut short. */
	bool is_search = trial->purpose > PURPOSE_FINAL;
	lab->asked += !trial->asked;
	trial->asked = true;
	collect_finished(lab);
	while (trial->state != TRIAL_DONE && !lab->rig.error) {
		if (lab->asked > TRIAL_LIMIT || (lab->deadline && now_seconds() > lab->deadline))
			lab->cut_short |= is_search;
		if (lab->cut_short && is_search)
			break;
		GError *error = NULL;
		g_autoptr(GPtrArray) plan = g_ptr_array_new();
		g_ptr_array_add(plan, trial);
		add_unfinished(plan, lab->prefetched);
		add_unfinished(plan, lab->no_guesses ? NULL : likely);
		follow(lab, plan);
		if (trial->state != TRIAL_DONE && !lab->rig.error &&
		    !supervisor_poll(lab->rig.supervisor, &error))
			rig_fail(&lab->rig, error);
		collect_finished(lab);
	}
	return trial;
}
