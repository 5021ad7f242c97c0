#include "process/supervisor.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "process/keeper.h"
#include "process/signals.h"
#include "support/clock.h"
#include "support/console.h"
#include "support/error.h"
#include "support/files.h"
#include "support/text.h"

#define FIRST_NEWS_SECONDS 5.0
#define NEWS_SECONDS 30.0

enum { RESULT_PIPE = STREAM_COUNT, PIPE_COUNT, POLL_MILLISECONDS = 100, READ_SIZE = 1 << 16 };

struct Child {
	pid_t keeper;
	int pipes[PIPE_COUNT]; /* The reading ends; -1 once closed. */
	Listener listener;
	const char *activity;
	double started, next_news;
};

struct Supervisor {
	GPtrArray *children;
};

Supervisor *supervisor_new(void)
{
	Supervisor *supervisor = g_new0(Supervisor, 1);
	supervisor->children = g_ptr_array_new();
	return supervisor;
}

static void close_pipes(int *pipes)
{
	for (int i = 0; i < PIPE_COUNT; i++)
		if (pipes[i] >= 0)
			close(pipes[i]);
}

static void reap(Child *child)
{
	while (waitpid(child->keeper, NULL, 0) < 0 && errno == EINTR)
		continue;
	close_pipes(child->pipes);
	g_free(child);
}

void supervisor_abandon(Supervisor *supervisor, Child *child)
{
	supervisor_cancel(child);
	g_ptr_array_remove(supervisor->children, child);
	reap(child);
}

void supervisor_abandon_all(Supervisor *supervisor)
{
	for (guint i = 0; i < supervisor->children->len; i++)
		supervisor_cancel(supervisor->children->pdata[i]);
	for (guint i = 0; i < supervisor->children->len; i++)
		reap(supervisor->children->pdata[i]);
	g_ptr_array_set_size(supervisor->children, 0);
}

void supervisor_free(Supervisor *supervisor)
{
	supervisor_abandon_all(supervisor);
	g_ptr_array_unref(supervisor->children);
	g_free(supervisor);
}

static bool open_pipes(const ChildSpec *spec, int *reading, int *writing)
{
	for (int i = 0; i < PIPE_COUNT; i++) {
		int ends[2];
		if (i == STREAM_LOG || (i == STREAM_ERR && !spec->separate_stderr))
			continue;
		if (pipe2(ends, O_CLOEXEC))
			return false;
		fcntl(ends[0], F_SETFL, O_NONBLOCK);
		reading[i] = ends[0];
		writing[i] = ends[1];
	}
	if (spec->log_reader)
		reading[STREAM_LOG] = fcntl(spec->log_reader, F_DUPFD_CLOEXEC, 0);
	return !spec->log_reader || reading[STREAM_LOG] >= 0;
}

static pid_t fork_keeper(const ChildSpec *spec, const int *writing)
{
	sigset_t all, before;
	pid_t parent = getpid();
	sigfillset(&all);
	sigprocmask(SIG_SETMASK, &all, &before);
	pid_t keeper = fork();
	if (keeper == 0) {
		int err = writing[spec->separate_stderr ? STREAM_ERR : STREAM_OUT];
		keeper_run(spec, (KeeperPipes){writing[STREAM_OUT], err, writing[RESULT_PIPE]},
			   parent);
	}
	sigprocmask(SIG_SETMASK, &before, NULL);
	return keeper;
}

Child *supervisor_start(Supervisor *supervisor, const ChildSpec *spec, Listener listener,
			GError **error)
{
	Child child = {.keeper = -1,
		       .pipes = {-1, -1, -1, -1},
		       .listener = listener,
		       .activity = spec->activity,
		       .started = now_seconds()};
	child.next_news = child.started + FIRST_NEWS_SECONDS;
	int writing[PIPE_COUNT] = {-1, -1, -1, -1};
	if (open_pipes(spec, child.pipes, writing))
		child.keeper = fork_keeper(spec, writing);
	if (child.keeper < 0) {
		fail_errno(error, "cannot start a process");
		close_pipes(child.pipes);
	}
	close_pipes(writing);
	if (child.keeper < 0)
		return NULL;
	Child *started = g_memdup2(&child, sizeof child);
	g_ptr_array_add(supervisor->children, started);
	return started;
}

void supervisor_cancel(const Child *child)
{
	kill(child->keeper, KEEPER_CANCEL);
}

void supervisor_halt(const Child *child)
{
	kill(child->keeper, KEEPER_HALT);
}

/* Returns whether there was anything to read. */
static bool read_stream(Child *child, Stream stream)
{
	char bytes[READ_SIZE];
	ssize_t size =
		child->pipes[stream] < 0 ? -1 : read(child->pipes[stream], bytes, sizeof bytes);
	if (size > 0)
		child->listener.on_output(child->listener.context, stream, bytes, (size_t)size);
	if (size == 0) {
		close(child->pipes[stream]);
		child->pipes[stream] = -1;
	}
	return size > 0;
}

static void finish(Supervisor *supervisor, Child *child)
{
	enum { MOST_READS = 64 }; /* More than a pipe holds, in case a lost child still writes. */
	ChildExit exit;
	G_STATIC_ASSERT(sizeof exit <= PIPE_BUF);
	if (read(child->pipes[RESULT_PIPE], &exit, sizeof exit) != sizeof exit)
		exit = (ChildExit){.ending = ENDED_LOST};
	for (Stream stream = 0; stream < STREAM_COUNT; stream++)
		for (int i = 0; i < MOST_READS && read_stream(child, stream); i++)
			continue;
	Listener listener = child->listener;
	g_ptr_array_remove(supervisor->children, child);
	reap(child);
	listener.on_exit(listener.context, &exit);
}

static void poll_once(Supervisor *supervisor)
{
	/* A copy, since listeners start and finish children. */
	g_autoptr(GPtrArray) children = g_ptr_array_copy(supervisor->children, NULL, NULL);
	size_t count = (size_t)children->len * PIPE_COUNT;
	g_autofree struct pollfd *waits = g_new0(struct pollfd, count + 1);
	for (size_t i = 0; i < count; i++) {
		const Child *child = children->pdata[i / PIPE_COUNT];
		waits[i] = (struct pollfd){child->pipes[i % PIPE_COUNT], POLLIN, 0};
	}
	if (poll(waits, count, POLL_MILLISECONDS) <= 0)
		return;
	for (size_t i = 0; i < count; i++) {
		Child *child = children->pdata[i / PIPE_COUNT];
		if (waits[i].revents && i % PIPE_COUNT == RESULT_PIPE)
			finish(supervisor, child);
		else if (waits[i].revents)
			read_stream(child, (Stream)(i % PIPE_COUNT));
	}
}

static void tell_of_long_children(const Supervisor *supervisor)
{
	double now = now_seconds();
	for (guint i = 0; i < supervisor->children->len; i++) {
		Child *child = supervisor->children->pdata[i];
		if (!child->activity || now < child->next_news)
			continue;
		say("still %s (%.0f s)", child->activity, now - child->started);
		child->next_news = now + NEWS_SECONDS;
	}
}

bool supervisor_poll(Supervisor *supervisor, GError **error)
{
	tell_of_long_children(supervisor);
	if (!signals_interrupted())
		poll_once(supervisor);
	return !signals_interrupted() || fail(error, "interrupted");
}

typedef struct {
	GString *output;
	size_t limit;
	ChildExit *exit;
	bool ended;
} Collector;

static void collect_output(void *context, Stream stream, const char *bytes, size_t size)
{
	Collector *collector = context;
	if (stream == STREAM_OUT)
		text_append_to_tail(collector->output, bytes, size, collector->limit);
}

static void collect_exit(void *context, const ChildExit *exit)
{
	Collector *collector = context;
	*collector->exit = *exit;
	collector->ended = true;
}

GString *supervisor_run(Supervisor *supervisor, const ChildSpec *spec, size_t limit,
			ChildExit *exit, GError **error)
{
	g_autoptr(GString) output = g_string_new(NULL);
	Collector collector = {output, limit, exit, false};
	Child *child = supervisor_start(
		supervisor, spec, (Listener){collect_output, collect_exit, &collector}, error);
	if (!child)
		return NULL;
	while (!collector.ended) {
		if (supervisor_poll(supervisor, error))
			continue;
		if (!collector.ended)
			supervisor_abandon(supervisor, child);
		return NULL;
	}
	return g_steal_pointer(&output);
}
