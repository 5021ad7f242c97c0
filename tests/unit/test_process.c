/* The supervisor, the jobserver and cgroup limits. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>

#include "process/jobserver.h"
#include "process/resources.h"
#include "process/supervisor.h"
#include "support/files.h"
#include "tests/unit/unit.h"

static GString *run(const char *script, ChildSpec spec, ChildExit *exit)
{
	g_autoptr(Supervisor) supervisor = supervisor_new();
	char *argv[] = {"sh", "-c", (char *)script, NULL};
	spec.argv = argv;
	spec.program = spec.program ? spec.program : "sh";
	return supervisor_run(supervisor, &spec, 16, exit, NULL);
}

static void tells_how_a_child_ended(void **state G_GNUC_UNUSED)
{
	ChildExit exit;
	g_autoptr(GString) bounded = run("seq 1000; exit 3", (ChildSpec){0}, &exit);
	assert_true(exit.ending == ENDED_EXIT && exit.code == 3 && bounded->len == 16);
	g_string_free(run("kill -SEGV $$", (ChildSpec){0}, &exit), TRUE);
	assert_true(exit.ending == ENDED_SIGNAL && exit.code == SIGSEGV);
	g_string_free(run("", (ChildSpec){.program = "/no/such"}, &exit), TRUE);
	assert_true(exit.ending == ENDED_NOT_STARTED && exit.code == ENOENT);
	g_string_free(run("trap '' TERM; sleep 600", (ChildSpec){.timeout = 0.1}, &exit), TRUE);
	assert_int_equal(exit.ending, ENDED_TIMEOUT);
}

static void ends_a_descendant_that_left_the_group(void **state G_GNUC_UNUSED)
{
	ChildExit exit;
	g_autoptr(GString) id = run("{ setsid sh -c 'echo $$; exec sleep 600' & } | head -n 1",
				    (ChildSpec){0}, &exit);
	pid_t escaped = (pid_t)strtol(id->str, NULL, 10);
	assert_true(escaped > 0);
	assert_true(kill(escaped, 0) < 0 && errno == ESRCH);
}

static void note_ending(void *context, const ChildExit *exit)
{
	*(int *)context = (int)exit->ending;
}

static void runs_several_and_cancels_one(void **state G_GNUC_UNUSED)
{
	g_autoptr(Supervisor) supervisor = supervisor_new();
	int endings[] = {-1, -1};
	ChildSpec sleeper = {.program = "sleep", .argv = (char *[]){"sleep", "600", NULL}};
	const Child *first = supervisor_start(supervisor, &sleeper,
					      (Listener){NULL, note_ending, &endings[0]}, NULL);
	supervisor_start(supervisor, &sleeper, (Listener){NULL, note_ending, &endings[1]}, NULL);
	supervisor_cancel(first);
	while (endings[0] < 0)
		assert_true(supervisor_poll(supervisor, NULL));
	assert_int_equal(endings[0], ENDED_CANCELLED);
	assert_int_equal(endings[1], -1);
}

static void takes_and_returns_tokens(void **state G_GNUC_UNUSED)
{
	int ends[2];
	char tokens[8] = "";
	assert_int_equal(pipe2(ends, O_NONBLOCK), 0);
	assert_true(write_all(ends[1], "ab", 2));
	g_autofree char *makeflags =
		g_strdup_printf(" -j3 --jobserver-auth=%d,%d", ends[0], ends[1]);
	Jobserver *jobserver = jobserver_connect(makeflags);
	assert_int_equal(jobserver_hold(jobserver, 5), 2);
	assert_int_equal(jobserver_hold(jobserver, 1), 1);
	jobserver_free(jobserver);
	assert_int_equal(read(ends[0], tokens, sizeof tokens), 2);
	assert_string_equal(tokens, "ba");

	close(ends[0]);
	close(ends[1]);
	jobserver = jobserver_connect(makeflags);
	assert_int_equal(jobserver_hold(jobserver, 5), 0);
	jobserver_free(jobserver);
	assert_null(jobserver_connect("-k"));
}

static void put(const char *root, const char *name, const char *text)
{
	g_autofree char *path = g_build_filename(root, name, NULL);
	g_autofree char *folder = g_path_get_dirname(path);
	g_mkdir_with_parents(folder, 0700);
	assert_true(file_write(path, text, NULL));
}

static void takes_the_tightest_cgroup_limit(void **state G_GNUC_UNUSED)
{
	g_autofree char *root = g_dir_make_tmp(NULL, NULL);
	put(root, "a/cpu.max", "150000 100000\n");
	put(root, "a/b/cpu.max", "max 100000\n");
	put(root, "a/b/memory.max", "1000\n");
	put(root, "a/b/memory.stat", "anon 300\nfile 600\n");
	put(root, "cpu,cpuacct/cpu.cfs_quota_us", "300000\n");
	put(root, "cpu,cpuacct/cpu.cfs_period_us", "100000\n");
	CgroupLimits second = resources_cgroup_limits("0::/a/b\n", root);
	CgroupLimits first = resources_cgroup_limits("3:cpu,cpuacct:/hidden\n", root);
	remove_tree(root);
	assert_true(second.cores == 1.5 && second.free_memory == 700);
	assert_true(first.cores == 3 && first.free_memory == UINT64_MAX);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(tells_how_a_child_ended),
		cmocka_unit_test(ends_a_descendant_that_left_the_group),
		cmocka_unit_test(runs_several_and_cancels_one),
		cmocka_unit_test(takes_and_returns_tokens),
		cmocka_unit_test(takes_the_tightest_cgroup_limit),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
