/* An executor with a formula in BOLT's place, and a session for it. */
#pragma once

#include <string.h>

#include "schedule/scheduler.h"
#include "tests/unit/unit.h"

typedef struct Formula Formula;

struct Formula {
	Executor executor;
	/* Sets the gain, and returns the failure or NULL. */
	Failure *(*judge)(const Formula *formula, Trial *trial);
	const void *data;
	unsigned width;
	GRand *timing; /* Decides which trial ends next. */

	Settings settings;
	Program bolt;
	Command *command;
	Facts *facts;
	Session session;

	GPtrArray *running;
	unsigned most_at_once, most_tests_at_once;
};

static inline void formula_start(Executor *executor, Trial *trial)
{
	Formula *formula = (Formula *)executor;
	trial->state = TRIAL_RUNNING;
	g_ptr_array_add(formula->running, trial);
	formula->most_at_once = MAX(formula->most_at_once, formula->running->len);
}

static inline void formula_test(Executor *executor, Trial *trial)
{
	Formula *formula = (Formula *)executor;
	unsigned tests = 0;
	trial->state = TRIAL_TESTING;
	for (guint i = 0; i < formula->running->len; i++)
		tests += ((const Trial *)formula->running->pdata[i])->state == TRIAL_TESTING;
	formula->most_tests_at_once = MAX(formula->most_tests_at_once, tests);
}

static inline void formula_cancel(Executor *executor, Trial *trial)
{
	if (g_ptr_array_remove(((Formula *)executor)->running, trial))
		trial->state = TRIAL_IDLE;
}

static inline void formula_abandon_all(Executor *executor)
{
	const GPtrArray *running = ((Formula *)executor)->running;
	while (running->len)
		formula_cancel(executor, running->pdata[0]);
}

static inline bool formula_poll(Executor *executor, GError **error G_GNUC_UNUSED)
{
	Formula *formula = (Formula *)executor;
	assert_true(formula->running->len > 0);
	Trial *trial = formula->running->pdata[g_rand_int(formula->timing) % formula->running->len];
	if (trial->state == TRIAL_RUNNING && trial->checks == CHECK_FILE_AND_TEST)
		trial->state = TRIAL_AWAITING_TEST;
	if (trial->state == TRIAL_AWAITING_TEST)
		return true;

	trial->failure = formula->judge(formula, trial);
	if (trial->failure && trial->failure->by_test && trial->checks != CHECK_FILE_AND_TEST)
		g_clear_pointer(&trial->failure, failure_free);
	trial->state = TRIAL_DONE;
	g_ptr_array_remove(formula->running, trial);
	return true;
}

static inline unsigned formula_width(Executor *executor)
{
	return ((Formula *)executor)->width;
}

static inline unsigned formula_take_slots(Executor *executor, unsigned wanted)
{
	return MIN(wanted, formula_width(executor));
}

/* The functions are f0, f1 and so on, with the same number of samples each. */
static inline Formula *formula_new(const char *flags, unsigned functions,
				   Failure *(*judge)(const Formula *, Trial *))
{
	g_autofree char *line = g_strconcat("in -o out -data=profile ", flags, NULL);
	g_auto(GStrv) split = g_strsplit(line, " ", -1);
	g_autoptr(Strings) words = strings_from((const char *const *)split);
	Formula *formula = g_new0(Formula, 1);
	*formula = (Formula){
		.executor = {formula_start, formula_test, formula_cancel, formula_abandon_all,
			     formula_poll, formula_width, formula_take_slots},
		.judge = judge,
		.width = 1,
		.timing = g_rand_new_with_seed(1),
		.settings = {.test = "test {}"},
		.bolt = {.major = 19},
		.command = command_parse_text(words, &bolt_tool),
		.facts = facts_new(),
		.running = g_ptr_array_new(),
	};
	formula->facts->machine = EM_X86_64;
	for (unsigned i = 0; i < functions; i++) {
		Strings *names = strings_new();
		strings_addf(names, "f%u", i);
		facts_add_function(formula->facts, (Function){names, 10, true});
	}
	formula->session = (Session){&formula->settings, formula->command, &formula->bolt,
				     formula->facts, .writes_binary = true};
	return formula;
}

static inline void formula_free(Formula *formula)
{
	g_rand_free(formula->timing);
	command_free(formula->command);
	facts_free(formula->facts);
	g_ptr_array_unref(formula->running);
	g_free(formula);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Formula, formula_free)

static inline Scheduler *formula_scheduler(Formula *formula)
{
	return scheduler_new(&formula->session, &formula->executor, (TrialObserver){0});
}

static inline bool has(const Trial *trial, const char *flag)
{
	return arguments_find_text(trial->plan->arguments, flag) != NULL;
}

static inline bool processes(const Formula *formula, const Trial *trial, guint function)
{
	return trial_selects(trial, function) &&
	       !strings_contain(trial->plan->skipped, facts_name(formula->facts, function));
}

static inline Failure *crash(const char *headline)
{
	Failure *failure = failure_of_output(headline, headline);
	failure->kind = KIND_CRASH;
	failure->position.stage = STAGE_EMIT;
	return failure;
}

static inline Failure *failed_test(void)
{
	Failure *failure = failure_of_output("test", "the test fails");
	failure->by_test = true;
	return failure;
}
