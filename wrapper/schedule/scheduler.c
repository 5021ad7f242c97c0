#include "schedule/scheduler.h"

#include "support/clock.h"

typedef struct {
	Trial *trial;
	bool asked;
	bool replayed;
	bool doubted; /* The journal says that it failed the user's test. */
} Entry;

struct Scheduler {
	const Session *session;
	Executor *executor;
	TrialObserver observer;

	GHashTable *entries; /* By key. */
	GPtrArray *active, *prefetched;
	unsigned finished;

	Records *journal;
	/* What the test reads may have been mended since, so one of its failures is run again. */
	bool trusts_test_failures;

	double deadline;
	unsigned run_limit;
	Tally tally;
	GError *error;
};

static const Trial unjudged = {.gain = GAIN_UNKNOWN};

static void entry_free(gpointer entry)
{
	trial_free(((Entry *)entry)->trial);
	g_free(entry);
}

static Entry *entry_of(const Scheduler *scheduler, const Trial *trial)
{
	return g_hash_table_lookup(scheduler->entries, trial->key);
}

Scheduler *scheduler_new(const Session *session, Executor *executor, TrialObserver observer)
{
	Scheduler *scheduler = g_new0(Scheduler, 1);
	*scheduler = (Scheduler){
		.session = session,
		.executor = executor,
		.observer = observer,
		.entries = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, entry_free),
		.active = g_ptr_array_new(),
		.prefetched = g_ptr_array_new(),
		.run_limit = G_MAXUINT,
	};
	return scheduler;
}

void scheduler_end_guesses(Scheduler *scheduler)
{
	scheduler->executor->abandon_all(scheduler->executor);
	g_ptr_array_set_size(scheduler->active, 0);
	g_ptr_array_set_size(scheduler->prefetched, 0);
}

void scheduler_free(Scheduler *scheduler)
{
	scheduler_end_guesses(scheduler);
	g_hash_table_unref(scheduler->entries);
	g_ptr_array_unref(scheduler->active);
	g_ptr_array_unref(scheduler->prefetched);
	g_clear_error(&scheduler->error);
	g_free(scheduler);
}

/* A real run that passed is wanted for its files, which the journal does not hold. */
static bool is_verdict(const Trial *trial)
{
	return trial->failure ? !trial->failure->by_accident && trial->mode != &final_run
			      : !trial->mode->is_real;
}

static void record(const Scheduler *scheduler, const Trial *trial)
{
	if (scheduler->journal && trial->state == TRIAL_DONE && is_verdict(trial))
		records_put(scheduler->journal, trial->key, trial_result_to_variant(trial));
}

static void consult_journal(const Scheduler *scheduler, Entry *entry)
{
	Trial *trial = entry->trial;
	if (!scheduler->journal || trial->state != TRIAL_IDLE)
		return;
	g_autoptr(GVariant) result = records_get(scheduler->journal, trial->key, TRIAL_VARIANT);
	if (!result)
		return;

	trial_take_result(trial, result);
	entry->doubted =
		trial->failure && trial->failure->by_test && !scheduler->trusts_test_failures;
	entry->replayed = !entry->doubted;
	if (entry->doubted)
		trial_forget_result(trial);
}

void scheduler_use_journal(Scheduler *scheduler, Records *journal)
{
	GHashTableIter each;
	gpointer entry;
	scheduler->journal = journal;
	g_hash_table_iter_init(&each, scheduler->entries);
	while (g_hash_table_iter_next(&each, NULL, &entry))
		record(scheduler, ((Entry *)entry)->trial);
}

void scheduler_set_deadline(Scheduler *scheduler, double deadline)
{
	scheduler->deadline = deadline;
}

void scheduler_allow_runs(Scheduler *scheduler, unsigned runs)
{
	scheduler->run_limit = scheduler->tally.asked + runs;
}

unsigned scheduler_runs_left(const Scheduler *scheduler)
{
	return scheduler->run_limit - scheduler->tally.asked;
}

const Trial *scheduler_trial(Scheduler *scheduler, Request request)
{
	Trial *trial = trial_new(&request, scheduler->session);
	const Entry *known = entry_of(scheduler, trial);
	if (known) {
		trial_free(trial);
		return known->trial;
	}
	g_hash_table_insert(scheduler->entries, trial->key,
			    g_memdup2(&(Entry){.trial = trial}, sizeof(Entry)));
	return trial;
}

void scheduler_prefetch(Scheduler *scheduler, const Trial *trial)
{
	if (!g_ptr_array_find(scheduler->prefetched, trial, NULL))
		g_ptr_array_add(scheduler->prefetched, (gpointer)trial);
}

void scheduler_withdraw(Scheduler *scheduler, const Trial *trial)
{
	g_ptr_array_remove(scheduler->prefetched, (gpointer)trial);
}

static void settle_doubt(Scheduler *scheduler, const Trial *trial)
{
	if (trial->failure && trial->failure->by_test)
		scheduler->trusts_test_failures = true;
	else
		records_discard(scheduler->journal);
}

static void collect_finished(Scheduler *scheduler)
{
	for (guint i = 0; i < scheduler->active->len;) {
		const Trial *trial = scheduler->active->pdata[i];
		if (trial->state != TRIAL_IDLE && trial->state != TRIAL_DONE) {
			i++;
			continue;
		}
		g_ptr_array_remove_index(scheduler->active, i);
		if (trial->state == TRIAL_IDLE)
			continue;

		if (entry_of(scheduler, trial)->doubted)
			settle_doubt(scheduler, trial);
		record(scheduler, trial);
		if (scheduler->observer.on_trial)
			scheduler->observer.on_trial(scheduler->observer.context, trial,
						     ++scheduler->finished);
	}
}

static void queue_guesses(const Scheduler *scheduler, GPtrArray *queue, const GPtrArray *guesses)
{
	for (guint i = 0; guesses && i < guesses->len; i++) {
		Entry *entry = entry_of(scheduler, guesses->pdata[i]);
		if (!entry->doubted)
			consult_journal(scheduler, entry);
		if (entry->trial->state != TRIAL_DONE && !entry->doubted &&
		    !g_ptr_array_find(queue, entry->trial, NULL))
			g_ptr_array_add(queue, entry->trial);
	}
}

/* Users' tests are not written to run side by side. */
static void start_next_test(const Scheduler *scheduler, const GPtrArray *queue)
{
	for (guint i = 0; i < scheduler->active->len; i++)
		if (((const Trial *)scheduler->active->pdata[i])->state == TRIAL_TESTING)
			return;
	for (guint i = 0; i < queue->len; i++) {
		if (((const Trial *)queue->pdata[i])->state == TRIAL_AWAITING_TEST) {
			scheduler->executor->test(scheduler->executor, queue->pdata[i]);
			return;
		}
	}
}

/* The queue is in order of need, and starts with the trial that is waited for. */
static void follow(Scheduler *scheduler, GPtrArray *queue)
{
	Executor *executor = scheduler->executor;
	const Trial *awaited = queue->pdata[0];
	unsigned slots = executor->take_slots(executor, queue->len);
	bool crowded = awaited->state == TRIAL_IDLE && scheduler->active->len >= slots;
	for (guint i = 0; i < scheduler->active->len; i++) {
		Trial *trial = scheduler->active->pdata[i];
		guint place = 0;
		bool queued = g_ptr_array_find(queue, trial, &place);
		bool is_guess = !g_ptr_array_find(scheduler->prefetched, trial, NULL);
		if (!queued || (crowded && is_guess && place >= slots))
			executor->cancel(executor, trial);
	}
	collect_finished(scheduler);

	for (guint i = 0; i < queue->len && scheduler->active->len < slots; i++) {
		Trial *trial = queue->pdata[i];
		if (trial->state != TRIAL_IDLE || g_ptr_array_find(scheduler->active, trial, NULL))
			continue;
		scheduler->tally.runs++;
		g_ptr_array_add(scheduler->active, trial);
		executor->start(executor, trial);
	}
	start_next_test(scheduler, queue);
}

void scheduler_begin(Scheduler *scheduler, const Trial *trial)
{
	g_autoptr(GPtrArray) queue = g_ptr_array_new();
	g_ptr_array_add(queue, (gpointer)trial);
	consult_journal(scheduler, entry_of(scheduler, trial));
	follow(scheduler, queue);
}

void scheduler_watch(Scheduler *scheduler, const Trial *trial, const Trial *guess)
{
	scheduler_prefetch(scheduler, guess);
	while (trial->state != TRIAL_DONE && guess->state != TRIAL_DONE) {
		g_autoptr(GPtrArray) queue = g_ptr_array_new();
		g_ptr_array_add(queue, (gpointer)trial);
		queue_guesses(scheduler, queue, scheduler->prefetched);
		follow(scheduler, queue);
		if (trial->state != TRIAL_DONE && guess->state != TRIAL_DONE &&
		    !scheduler->executor->poll(scheduler->executor, &scheduler->error))
			return;
		collect_finished(scheduler);
	}
}

/* Also for a trial that a guess has finished: the limit must not depend on timing. */
static bool count_request(Scheduler *scheduler, Entry *entry)
{
	const Trial *trial = entry->trial;
	bool counts = !entry->asked && !trial->mode->is_real && !trial->is_repeat;
	if (counts && !scheduler_runs_left(scheduler)) {
		scheduler->tally.cut_short = true;
		return false;
	}
	consult_journal(scheduler, entry);
	scheduler->tally.asked += counts;
	scheduler->tally.replayed += !entry->asked && entry->replayed;
	entry->asked = true;
	return true;
}

static bool is_out_of_time(Scheduler *scheduler, const Trial *trial)
{
	if (trial->mode->is_real || !scheduler->deadline || now_seconds() < scheduler->deadline)
		return false;
	scheduler->tally.cut_short = scheduler->tally.out_of_time = true;
	return true;
}

const Trial *scheduler_await(Scheduler *scheduler, const Trial *trial, const GPtrArray *likely)
{
	collect_finished(scheduler);
	if (scheduler->error || !count_request(scheduler, entry_of(scheduler, trial)))
		return &unjudged;

	while (trial->state != TRIAL_DONE) {
		if (is_out_of_time(scheduler, trial))
			return &unjudged;
		g_autoptr(GPtrArray) queue = g_ptr_array_new();
		g_ptr_array_add(queue, (gpointer)trial);
		/* After a doubt the journal will answer the rest, so a guess would be wasted. */
		if (!entry_of(scheduler, trial)->doubted) {
			queue_guesses(scheduler, queue, scheduler->prefetched);
			queue_guesses(scheduler, queue, likely);
		}
		follow(scheduler, queue);
		if (trial->state != TRIAL_DONE &&
		    !scheduler->executor->poll(scheduler->executor, &scheduler->error))
			return &unjudged;
		collect_finished(scheduler);
	}
	return trial;
}

unsigned scheduler_width(const Scheduler *scheduler)
{
	return scheduler->executor->width(scheduler->executor);
}

Tally scheduler_tally(const Scheduler *scheduler)
{
	return scheduler->tally;
}

const GError *scheduler_error(const Scheduler *scheduler)
{
	return scheduler->error;
}
