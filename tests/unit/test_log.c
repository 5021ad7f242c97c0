/* Logs, stack dumps and signatures. */
#include <signal.h>
#include <string.h>

#include "bolt/failure.h"
#include "tests/unit/unit.h"

static void feed(Log *log, const char *text)
{
	log_feed(log, STREAM_OUT, text, strlen(text));
}

static Failure *failure_of(const char *text, Ending ending, int code)
{
	g_autoptr(Log) log = log_new();
	feed(log, text);
	log_finish(log);
	return failure_from_run(&(ChildExit){.ending = ending, .code = code}, log);
}

static char *signature_of(const char *text, Ending ending, int code)
{
	g_autoptr(Failure) failure = failure_of(text, ending, code);
	return failure_signature(failure);
}

static void every_dump_format_gives_one_signature(void **state G_GNUC_UNUSED)
{
	const char *dumps[] = {
		" #0 0x0000561054769d46 (/b/llvm-bolt+0x1cbbd46)\n"
		" #1 0x00007ff32425a050 (/lib/libc.so.6+0x3c050)\n"
		" #2 0x00007ff3242a8eec __pthread_kill_implementation ./nptl/pthread_kill.c:44:76\n"
		" #3 0x0000561054de3d2c (/b/llvm-bolt+0x2335d2c)\n"
		" #4 0x0000561054df2c98 (/b/llvm-bolt+0x2344c98)\n",
		"/b/llvm-bolt(+0x1cbbd46)[0x55fb64b0ad46]\n/lib/"
		"libc.so.6(+0x3c050)[0x7ffb6665a050]\n"
		"/b/llvm-bolt(+0x2335d2c)[0x55fb65821d2c]\n/b/"
		"llvm-bolt(+0x2344c98)[0x55fb6582fc98]\n",
		"0  llvm-bolt 0x000055c9ded1ed46\n1  libc.so.6 0x00007fd8f8e5a050\n"
		"2  llvm-bolt 0x000055c9df398d2c\n3  llvm-bolt 0x000055c9df3a7c98\n"};
	for (size_t i = 0; i < G_N_ELEMENTS(dumps); i++) {
		assert_text(signature_of(dumps[i], ENDED_SIGNAL, SIGSEGV), "crash: d2c c98");
		assert_text(signature_of(dumps[i], ENDED_EXIT, 128 + SIGBUS), "crash: d2c c98");
	}
}

static void an_error_is_the_same_in_another_function(void **state G_GNUC_UNUSED)
{
	g_autoptr(Failure) a =
		failure_of("BOLT-ERROR: no address 0x12 in function run. Skip it\n", ENDED_EXIT, 1);
	g_autoptr(Failure) b = failure_of(
		"BOLT-ERROR: no address 0xff in function g/1(*2). Skip it", ENDED_EXIT, 1);
	g_autoptr(Failure) c =
		failure_of("BOLT-ERROR: bad table in function run. Skip it\n", ENDED_EXIT, 1);
	assert_true(failure_is_same(a, b));
	assert_false(failure_is_same(a, c));
	assert_text(failure_function(b), "g/1");
}

static bool are_one_error(const char *a, const char *b)
{
	g_autoptr(Failure) first = failure_of(a, ENDED_EXIT, 1);
	g_autoptr(Failure) second = failure_of(b, ENDED_EXIT, 1);
	return failure_is_same(first, second) && failure_is_same(second, first);
}

static void an_error_is_the_same_under_another_name_of_a_symbol(void **state G_GNUC_UNUSED)
{
	assert_true(are_one_error("BOLT-ERROR: far at 0x8 ($x, 0x1 + 0x6)",
				  "BOLT-ERROR: far at 0x8 (step(*2), 0x1 + 0x6)"));
	assert_true(are_one_error("BOLT-ERROR: not found: [ a, b ]",
				  "BOLT-ERROR: not found: [ c, b, a ]"));
	assert_true(are_one_error("BOLT-ERROR: the jump to open is too far from open",
				  "BOLT-ERROR: the jump to start is too far from start"));
	assert_false(are_one_error("BOLT-ERROR: the jump to open is too far",
				   "BOLT-ERROR: the call to open is too near"));
	assert_false(are_one_error("BOLT-ERROR: frame-optimizer is supported only on X86",
				   "BOLT-ERROR: regreassign is supported only on X86"));
	assert_false(are_one_error("BOLT-ERROR: cannot read", "BOLT-ERROR: cannot write"));
	assert_false(are_one_error("x.c: error: use of the undeclared identifier 'a'",
				   "x.c: error: use of the undeclared identifier 'b'"));
}

static void an_error_is_the_same_however_bolt_then_dies(void **state G_GNUC_UNUSED)
{
	const char *deaths[] = {"", "LLVM ERROR: pthread_join failed: Resource deadlock avoided\n",
				"pure virtual method called\nStack dump:\n"};
	for (size_t i = 0; i < G_N_ELEMENTS(deaths); i++) {
		g_autofree char *log = g_strconcat("BOLT is unable to proceed\nERROR: bad branch\n",
						   deaths[i], NULL);
		assert_text(signature_of(log, i ? ENDED_SIGNAL : ENDED_EXIT, i ? SIGABRT : 1),
			    "error: ERROR: bad branch");
	}
}

static void tells_the_kinds_apart(void **state G_GNUC_UNUSED)
{
	const struct {
		const char *log;
		Ending ending;
		int code;
		Kind kind;
		Blame blame;
	} cases[] = {
		{"", ENDED_SIGNAL, SIGKILL, KIND_MEMORY, BLAME_BOLT},
		{"LLVM ERROR: out of memory\n", ENDED_SIGNAL, SIGABRT, KIND_MEMORY, BLAME_BOLT},
		{"", ENDED_TIMEOUT, 0, KIND_HANG, BLAME_BOLT},
		{"bolt: 'x': No such file or directory.\n", ENDED_EXIT, 1, KIND_ERROR, BLAME_USER},
		{"bolt: Unknown command line argument '-x'.\n", ENDED_EXIT, 1, KIND_ERROR,
		 BLAME_OPTIONS},
		{"LLVM ERROR: IO failure on output stream: No space left on device\n", ENDED_SIGNAL,
		 SIGABRT, KIND_ERROR, BLAME_DISK},
	};
	for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
		g_autoptr(Failure) failure =
			failure_of(cases[i].log, cases[i].ending, cases[i].code);
		assert_int_equal(failure->kind, cases[i].kind);
		assert_int_equal(failure->blame, cases[i].blame);
	}
}

static void reads_the_same_however_the_bytes_arrive(void **state G_GNUC_UNUSED)
{
	const char *text = "BOLT-INFO: Starting pass: a\nBOLT-INFO: Finished pass: a\n"
			   "  900 : executed instructions\n  90 : taken branches\n"
			   "  800 : executed instructions (-11.1%)\n  95 : taken branches (+5.5%)\n"
			   "BOLT-INFO: Starting pass: a\n";
	for (size_t step = 1; step < 40; step++) {
		g_autoptr(Log) log = log_new();
		for (size_t at = 0; at < strlen(text); at += step)
			log_feed(log, STREAM_OUT, text + at, MIN(step, strlen(text) - at));
		assert_true(log_has_gain(log));
		assert_int_equal(log->gain, 95);
		assert_true(log_is_past(
			log, &(Position){.stage = STAGE_PASSES, .pass = "a", .pass_run = 1}));
		assert_false(log_is_past(log, &log->position));
	}
}

static void only_a_flood_is_a_flood(void **state G_GNUC_UNUSED)
{
	g_autoptr(Log) flooding = log_new();
	g_autoptr(Log) talkative = log_new();
	for (int i = 0; i < 60000; i++) {
		g_autofree char *line = g_strdup_printf("BOLT-ERROR: cannot do function %d\n", i);
		feed(flooding, "BOLT-ERROR: could not extract string");
		feed(talkative, line);
	}
	assert_non_null(flood_reason(&flooding->flood));
	assert_null(flood_reason(&talkative->flood));
	g_autofree char *excerpt = log_excerpt(talkative);
	assert_true(strlen(excerpt) < 100000 && strstr(excerpt, "function 59999"));
}

static void unchanged_counts_are_a_gain_of_nothing(void **state G_GNUC_UNUSED)
{
	g_autoptr(Log) log = log_new();
	log_read_line(log,
		      "BOLT-INFO: program-wide dynostats after all optimizations (no change):");
	log_read_line(log, "  900 : executed instructions");
	log_read_line(log, "  100 : taken branches");
	assert_true(log_has_gain(log));
	assert_int_equal(log->gain, 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(unchanged_counts_are_a_gain_of_nothing),
		cmocka_unit_test(every_dump_format_gives_one_signature),
		cmocka_unit_test(an_error_is_the_same_in_another_function),
		cmocka_unit_test(an_error_is_the_same_under_another_name_of_a_symbol),
		cmocka_unit_test(an_error_is_the_same_however_bolt_then_dies),
		cmocka_unit_test(tells_the_kinds_apart),
		cmocka_unit_test(reads_the_same_however_the_bytes_arrive),
		cmocka_unit_test(only_a_flood_is_a_flood),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
