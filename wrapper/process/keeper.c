#include "process/keeper.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "process/deadlock.h"
#include "process/procfs.h"
#include "process/signals.h"
#include "process/unwind.h"
#include "support/clock.h"
#include "support/files.h"

#define TICK_NANOSECONDS 50000000
#define LONGEST_TICK_SECONDS 1.0 /* After a longer one, the container was paused. */
#define STOP_SECONDS 1.0	 /* For a hung thread to stop and show its stack. */
#define GRACE_SECONDS 3.0	 /* For a launcher to give up its job. */

enum { LOW_DESCRIPTORS = 64 };

typedef struct {
	const ChildSpec *spec;
	pid_t child;
	bool finished; /* The child has ended and is not yet reaped, so its id is still ours. */
	bool traced;
	pid_t stopping; /* The thread whose stack is wanted. */
	ChildExit exit;
} Keeper;

/* A seccomp filter may answer ptrace with death, which would look like a crash of the child. */
static bool tracing_is_harmless(void)
{
	g_autofree char *status = file_text("/proc/self", "status");
	if (strstr(status, "Seccomp:\t0"))
		return true;

	pid_t probe = fork();
	if (probe == 0) {
		prctl(PR_SET_DUMPABLE, 0);
		ptrace(PTRACE_TRACEME, 0, NULL, NULL);
		_exit(0);
	}
	int ending = 0;
	return probe > 0 && waitpid(probe, &ending, 0) == probe && WIFEXITED(ending);
}

/* As exec would, so that a function has as many descriptors to spare as a program. */
static void close_private_descriptors(void)
{
	for (int fd = STDERR_FILENO + 1; fd < LOW_DESCRIPTORS; fd++)
		if (fcntl(fd, F_GETFD) == FD_CLOEXEC)
			close(fd);
}

static _Noreturn void become_child(const ChildSpec *spec, KeeperPipes pipes, int exec_report,
				   pid_t keeper)
{
	bool traces = spec->trace && tracing_is_harmless();
	setpgid(0, 0);
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	if (getppid() != keeper)
		_exit(1);
	setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
	if (!spec->inherit_stdin)
		dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
	dup2(pipes.out, STDOUT_FILENO);
	dup2(pipes.err, STDERR_FILENO);
	signals_restore();
	if (spec->function) {
		close_private_descriptors();
		signal(SIGXFSZ, SIG_IGN);
		spec->function(spec->function_data);
		_exit(0);
	}
	if (traces)
		ptrace(PTRACE_TRACEME, 0, NULL, NULL); /* If refused, the run goes on untraced. */
	execvpe(spec->program, spec->argv, spec->environment ? spec->environment : environ);
	int reason = errno;
	write_all(exec_report, &reason, sizeof reason);
	_exit(1);
}

static void resume_tracee(Keeper *keeper, pid_t thread, int status)
{
	long number = WSTOPSIG(status);
	bool is_event = status >> 16;
	if (!keeper->traced) { /* The stop after exec. */
		keeper->traced = true;
		ptrace(PTRACE_SETOPTIONS, thread, NULL,
		       (long)(PTRACE_O_TRACECLONE | PTRACE_O_TRACEEXEC | PTRACE_O_EXITKILL));
		is_event = number == SIGTRAP;
	}
	/* A crash stops here before BOLT's own handler runs, so frame 0 is the fault itself. */
	bool first_crash = !is_event && signal_is_crash((int)number) && !keeper->exit.stack.depth;
	if (first_crash || thread == keeper->stopping)
		unwind_thread(thread, &keeper->exit.stack);
	if (thread == keeper->stopping)
		keeper->stopping = 0;
	ptrace(PTRACE_CONT, thread, NULL, is_event || number == SIGSTOP ? 0L : number);
}

static void handle_events(Keeper *keeper)
{
	while (!keeper->finished) {
		siginfo_t event = {0};
		int status = 0;
		if (waitid(P_ALL, 0, &event, WEXITED | WNOHANG | WNOWAIT | __WALL) || !event.si_pid)
			return;
		if (event.si_pid == keeper->child && event.si_code != CLD_TRAPPED)
			keeper->finished = true;
		else if (waitpid(event.si_pid, &status, __WALL) > 0 && WIFSTOPPED(status))
			resume_tracee(keeper, event.si_pid, status);
	}
}

/* Waits for one tick at most. Returns the signal that came, or -1. */
static int wait_for_news(Keeper *keeper)
{
	sigset_t news;
	sigemptyset(&news);
	sigaddset(&news, SIGCHLD);
	sigaddset(&news, KEEPER_CANCEL);
	sigaddset(&news, KEEPER_HALT);
	int number = sigtimedwait(&news, NULL, &(struct timespec){0, TICK_NANOSECONDS});
	handle_events(keeper);
	return number;
}

/* By its blocks: BOLT leaves a hole as large as the input's .bss. */
static bool output_is_past_limit(const ChildSpec *spec)
{
	struct stat status;
	return spec->output && stat(spec->output, &status) == 0 &&
	       (uint64_t)status.st_blocks * S_BLKSIZE > spec->output_limit;
}

static Ending watch(Keeper *keeper, double start)
{
	const ChildSpec *spec = keeper->spec;
	DeadlockWatch deadlock = {.looked_at = start};
	for (double used = 0, last = start;;) {
		int number = wait_for_news(keeper);
		if (keeper->finished)
			return ENDED_EXIT;
		if (number == KEEPER_CANCEL)
			return ENDED_CANCELLED;
		if (number == KEEPER_HALT)
			return ENDED_HALTED;

		/* While boltguard is stopped, the child may be waiting on a full pipe. */
		double now = now_seconds();
		if (spec->timeout > 0 && !procfs_is_stopped(getppid()))
			used += MIN(now - last, LONGEST_TICK_SECONDS);
		last = now;
		if (used > spec->timeout)
			return ENDED_TIMEOUT;
		if (spec->memory_limit && procfs_resident_bytes(keeper->child) > spec->memory_limit)
			return ENDED_MEMORY;
		if (output_is_past_limit(spec))
			return ENDED_OUTPUT_LIMIT;
		if (spec->ends_deadlock && deadlock_is_certain(&deadlock, keeper->child, now))
			return ENDED_DEADLOCK;
	}
}

static void take_stack_of_hang(Keeper *keeper)
{
	double deadline = now_seconds() + STOP_SECONDS;
	keeper->stopping = procfs_busy_thread(keeper->child);
	syscall(SYS_tgkill, keeper->child, keeper->stopping, SIGSTOP);
	while (keeper->stopping && !keeper->finished && now_seconds() < deadline)
		wait_for_news(keeper);
}

static void ask_to_end(Keeper *keeper)
{
	double deadline = now_seconds() + GRACE_SECONDS;
	kill(-keeper->child, SIGTERM);
	while (!keeper->finished && now_seconds() < deadline)
		wait_for_news(keeper);
}

/* Returns the child's wait status. */
static int end_everything(Keeper *keeper)
{
	int child_status = 0;
	kill(-keeper->child, SIGKILL);
	kill(keeper->child, SIGKILL);
	for (bool child_reaped = false;;) {
		int status = 0;
		struct rusage usage;
		pid_t ended = wait4(-1, &status, __WALL | (child_reaped ? WNOHANG : 0), &usage);
		if (ended < 0)
			return child_status;
		if (ended == keeper->child && !WIFSTOPPED(status)) {
			child_reaped = true;
			child_status = status;
			keeper->exit.peak_bytes = (uint64_t)usage.ru_maxrss * 1024;
		}
		if (ended)
			continue;
		/* Descendants that left the group become our children as their parents die. */
		g_autoptr(GArray) orphans = procfs_our_children();
		guint killed = 0;
		for (guint i = 0; i < orphans->len; i++)
			killed += kill(g_array_index(orphans, pid_t, i), SIGKILL) == 0;
		if (!killed)
			return child_status;
		wait4(-1, &status, __WALL, NULL);
	}
}

static void keep(Keeper *keeper, int exec_report)
{
	ChildExit *exit = &keeper->exit;
	double start = now_seconds();
	exit->ending = watch(keeper, start);
	exit->seconds = now_seconds() - start;
	if (keeper->traced && (exit->ending == ENDED_TIMEOUT || exit->ending == ENDED_DEADLOCK ||
			       exit->ending == ENDED_OUTPUT_LIMIT || exit->ending == ENDED_HALTED))
		take_stack_of_hang(keeper);
	if (keeper->spec->ask_to_end && !keeper->finished)
		ask_to_end(keeper);

	int status = end_everything(keeper);
	if (read(exec_report, &exit->code, sizeof exit->code) == sizeof exit->code) {
		exit->ending = ENDED_NOT_STARTED;
	} else if (exit->ending == ENDED_EXIT) {
		exit->ending = WIFEXITED(status) ? ENDED_EXIT : ENDED_SIGNAL;
		exit->code = WIFEXITED(status) ? WEXITSTATUS(status) : WTERMSIG(status);
	}
}

_Noreturn void keeper_run(const ChildSpec *spec, KeeperPipes pipes, pid_t parent)
{
	Keeper keeper = {.spec = spec, .child = -1};
	int exec_report[2];
	pid_t self = getpid();

	/* Neither a signal to boltguard's group nor `pkill boltguard` may take the keeper too. */
	setpgid(0, 0);
	prctl(PR_SET_NAME, "child-keeper");
	prctl(PR_SET_CHILD_SUBREAPER, 1);
	prctl(PR_SET_PDEATHSIG, KEEPER_CANCEL);
	if (getppid() != parent)
		_exit(0);

	if (pipe2(exec_report, O_CLOEXEC | O_NONBLOCK) == 0)
		keeper.child = fork();
	if (keeper.child == 0)
		become_child(spec, pipes, exec_report[1], self);
	if (keeper.child < 0) {
		keeper.exit = (ChildExit){.ending = ENDED_NOT_STARTED, .code = errno};
	} else {
		setpgid(keeper.child, keeper.child);
		keep(&keeper, exec_report[0]);
	}
	write_all(pipes.result, &keeper.exit, sizeof keeper.exit);
	_exit(0);
}
