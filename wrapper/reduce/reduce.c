#include "reduce/reduce.h"

#include "reduce/judge.h"

/* Each step has its own, so that the names are still changed after a search that was cut short. */
enum { RUNS_OF_A_STEP = 600 };

/* The script runs in the bundle's folder, and BOLT wants some of these names absolute. */
#define BUNDLED_INPUTS "/proc/self/cwd/inputs"

typedef struct {
	Reproducer *reproducer;
	const Judge *judge;
	Oracle oracle;
	bool defers_controls; /* So no verdict is final. */

	Step step;
	bool is_emptied[STEP_SPLIT_UNITS]; /* No item of that step was needed. */
	GHashTable *candidates; /* By the bytes of their Items. NULL for one that was rejected. */
	const Argument *list;	/* In place of a step: an option whose items are `entries`. */
	char **entries;
} Reducer;

static StepRequest request_of(const Reducer *reducer)
{
	return (StepRequest){reducer->step, reducer->reproducer->given->files,
			     .culprits = reducer->reproducer->culprits};
}

static GBytes *key_of(const Items *items)
{
	return g_bytes_new(items->data, items->len * sizeof(guint));
}

static const ReducedFiles *files_for(const Reducer *reducer, const Items *kept)
{
	if (reducer->list)
		return &reducer->reproducer->given->files;
	g_autoptr(GBytes) key = key_of(kept);
	if (!g_hash_table_contains(reducer->candidates, key))
		g_hash_table_insert(reducer->candidates, g_bytes_ref(key),
				    drafts_write(reducer->judge->diagnosis->session,
						 request_of(reducer), kept));
	const Candidate *candidate = g_hash_table_lookup(reducer->candidates, key);
	return candidate ? &candidate->files : NULL;
}

static Plan *plan_for(const Reducer *reducer, const Items *kept)
{
	const Plan *plan = reducer->reproducer->plan;
	if (!reducer->list)
		return plan_ref(plan);
	g_autoptr(Strings) entries = strings_new();
	for (guint i = 0; i < kept->len; i++)
		strings_add(entries, reducer->entries[items_at(kept, i)]);
	g_autofree char *value = strings_join(entries, ",");
	g_autofree char *word = g_strdup_printf("-%s=%s", reducer->list->name, value);
	return plan_with_one(plan, kept->len ? change_replacing(plan->command, reducer->list, word)
					     : change_dropping(reducer->list));
}

static void adopt_evidence(const Reducer *reducer, const Trial *trial)
{
	reproducer_take_evidence(reducer->reproducer, trial->failure,
				 judge_defect(reducer->judge, trial));
}

/* A rejected candidate goes at once: there are hundreds, each as large as the binary. */
static Verdict judge_batch(void *context, const GPtrArray *batch)
{
	const Reducer *reducer = context;
	const ReducedFiles *files = files_for(reducer, batch->pdata[0]);
	if (!files)
		return VERDICT_OTHER;
	g_autoptr(Plan) plan = plan_for(reducer, batch->pdata[0]);
	g_autoptr(GPtrArray) likely = g_ptr_array_new();
	for (guint i = 1; i < batch->len; i++) {
		const ReducedFiles *next = files_for(reducer, batch->pdata[i]);
		g_autoptr(Plan) next_plan = plan_for(reducer, batch->pdata[i]);
		if (next)
			g_ptr_array_add(likely,
					(gpointer)judge_trial(reducer->judge, next_plan, next));
	}
	Verdict verdict = judge_verdict(reducer->judge, plan, files, likely);
	if (verdict == VERDICT_SAME && !reducer->defers_controls)
		verdict = judge_controls(reducer->judge, plan, files);
	if (verdict == VERDICT_SAME && !reducer->defers_controls)
		adopt_evidence(reducer, judge_trial(reducer->judge, plan, files));
	else if (verdict == VERDICT_OTHER && !reducer->list)
		g_hash_table_insert(reducer->candidates, key_of(batch->pdata[0]), NULL);
	return verdict;
}

static void discard(gpointer candidate)
{
	if (candidate)
		candidate_free(candidate);
}

static void begin(Reducer *reducer)
{
	Scheduler *scheduler = reducer->judge->diagnosis->scheduler;
	scheduler_allow_runs(scheduler, RUNS_OF_A_STEP);
	reducer->oracle = (Oracle){judge_batch, reducer, scheduler_width(scheduler), NULL, false};
}

/* Later steps start from the files that keep these items. NULL keeps the files as they were. */
static bool finish(const Reducer *reducer, const Items *kept)
{
	scheduler_end_guesses(reducer->judge->diagnosis->scheduler);
	g_autoptr(GBytes) key = kept ? key_of(kept) : NULL;
	g_autoptr(GBytes) stored_key = NULL;
	gpointer candidate = NULL;
	if (key)
		g_hash_table_steal_extended(reducer->candidates, key, (gpointer *)&stored_key,
					    &candidate);
	if (candidate) {
		candidate_free(reducer->reproducer->given);
		reducer->reproducer->given = candidate;
	}
	g_hash_table_remove_all(reducer->candidates);
	return candidate;
}

/* The likeliest first. */
static Items *items_before(const GByteArray *ranks, guint rank)
{
	Items *items = items_new();
	for (guint each = 0; each < rank; each++)
		for (guint i = 0; i < ranks->len; i++)
			if (ranks->data[i] == each)
				items_add(items, i);
	return items;
}

/* Keeps no item, then the culprits', then their neighbors' too. Returns whether one was enough. */
static bool guess(Reducer *reducer, Step step)
{
	reducer->step = step;
	g_autoptr(GByteArray) ranks =
		drafts_list(reducer->judge->diagnosis->session, request_of(reducer));
	begin(reducer);
	for (guint rank = 0, tried = G_MAXUINT; ranks && rank <= RANK_REST; rank++) {
		g_autoptr(Items) kept = items_before(ranks, rank);
		if (kept->len != tried && kept->len < ranks->len &&
		    search_fails(&reducer->oracle, kept)) {
			reducer->is_emptied[step] = !kept->len;
			return finish(reducer, kept);
		}
		tried = kept->len;
	}
	return finish(reducer, NULL);
}

/* The controls seldom object, so at first only the result goes to them. NULL if nothing fails. */
static Items *find_needed(Reducer *reducer, const Items *all)
{
	begin(reducer);
	reducer->defers_controls = true;
	/* Where writing the file anew already cures the fault, no subset would show it. */
	g_autoptr(Items) kept =
		search_fails(&reducer->oracle, all) ? search_reduce(&reducer->oracle, all) : NULL;
	reducer->defers_controls = false;
	begin(reducer);
	if (!kept || search_fails(&reducer->oracle, kept))
		return g_steal_pointer(&kept);
	return search_fails(&reducer->oracle, all) ? search_reduce(&reducer->oracle, all) : NULL;
}

static bool search(Reducer *reducer, Step step)
{
	reducer->step = step;
	g_autoptr(GByteArray) ranks =
		drafts_list(reducer->judge->diagnosis->session, request_of(reducer));
	if (!ranks || !ranks->len)
		return false;
	g_autoptr(Items) all = items_before(ranks, RANK_REST + 1);
	g_autoptr(Items) kept = find_needed(reducer, all);
	return finish(reducer, kept) && kept && kept->len < all->len;
}

/* Options such as -skip-funcs name functions, and would keep those names in the binary. */
static void shorten_lists(Reducer *reducer)
{
	g_autoptr(Plan) plan = plan_ref(reducer->reproducer->plan);
	for (guint i = 0; i < plan->arguments->len; i++) {
		const Argument *list = plan->arguments->pdata[i];
		if (!(list->traits & (SKIPS_FUNCTIONS | PICKS_FUNCTIONS)) || !list->value)
			continue;
		g_auto(GStrv) entries =
			g_strsplit(list->value, ",", list->traits & READS_FILE ? 1 : -1);
		g_autoptr(Items) all = items_range(g_strv_length(entries));
		reducer->list = list;
		reducer->entries = entries;
		g_autoptr(Items) kept = find_needed(reducer, all);
		if (kept && kept->len < all->len) {
			g_autoptr(Plan) longer = reducer->reproducer->plan;
			reducer->reproducer->plan = plan_for(reducer, kept);
		}
		finish(reducer, NULL);
		reducer->list = NULL;
		reducer->entries = NULL;
	}
}

/* Tried where the copies are now, and then written for where they will be. */
static void pack_split_units(Reducer *reducer)
{
	g_autoptr(Items) none = items_new();
	reducer->step = STEP_SPLIT_UNITS;
	begin(reducer);
	StepRequest request = request_of(reducer);
	request.named_folder = BUNDLED_INPUTS;
	Candidate *portable =
		search_fails(&reducer->oracle, none)
			? drafts_write(reducer->judge->diagnosis->session, request, none)
			: NULL;
	if (portable)
		g_hash_table_insert(reducer->candidates, key_of(none), portable);
	finish(reducer, portable ? none : NULL);
}

/* Guesses come first, since each makes all later trials cheaper. */
static bool take_steps(Reducer *reducer)
{
	/* Each trial that shows a hang by the clock takes all its time. */
	bool searches = !reducer->judge->fault->failure->by_accident;
	bool is_guessed = guess(reducer, STEP_CODE_AND_DATA);
	if (!is_guessed && !(searches && search(reducer, STEP_CODE_AND_DATA)))
		return false;
	for (Step step = STEP_UNITS; step <= STEP_RECORDS; step++)
		guess(reducer, step);
	shorten_lists(reducer);
	for (Step step = is_guessed ? STEP_CODE_AND_DATA : STEP_UNITS;
	     searches && step <= STEP_WORDS; step++)
		if (!reducer->is_emptied[step == STEP_WORDS ? STEP_CODE_AND_DATA : step])
			search(reducer, step);
	for (Step step = STEP_NAMES; step <= STEP_DEBUG_STRINGS; step++)
		if (!guess(reducer, step) && searches)
			search(reducer, step);
	pack_split_units(reducer);
	return true;
}

void reproducer_reduce(Reproducer *reproducer, const Diagnosis *diagnosis, const Fault *fault)
{
	g_auto(Judge) judge = {0};
	if (!judge_init(&judge, diagnosis, fault, reproducer->plan, &reproducer->given->files,
			reproducer->versions))
		return;
	g_autoptr(GHashTable) candidates = g_hash_table_new_full(
		g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, discard);
	Reducer reducer = {reproducer, &judge, .candidates = candidates};
	const Defect *defect = judge_defect(&judge, judge.whole);
	if (defect && defect->input_address)
		g_array_append_val(reproducer->culprits, defect->input_address);
	reproducer->is_reduced = take_steps(&reducer);
}
