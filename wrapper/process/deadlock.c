#include "process/deadlock.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include "support/files.h"
#include "support/text.h"

#define LOOK_SECONDS 0.5
#define CERTAIN_SECONDS 3.0

/* What the sleepers have shown so far. A pipe goes by the text of its link in /proc. */
typedef struct {
	uint64_t switches;
	Strings *awaited_pipes, *written_pipes;
} Survey;

static void list_written_pipes(const char *process, Survey *survey)
{
	g_autofree char *path = g_build_filename(process, "fd", NULL);
	g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
	for (const char *name; folder && (name = g_dir_read_name(folder));) {
		g_autofree char *link = g_build_filename(path, name, NULL);
		g_autofree char *target = g_file_read_link(link, NULL);
		struct stat status;
		if (target && g_str_has_prefix(target, "pipe:") && lstat(link, &status) == 0 &&
		    (status.st_mode & S_IWUSR))
			strings_add(survey->written_pipes, target);
	}
}

/* Whether the thread is in a system call that only another thread or a signal can end. */
static bool sleeps_on_others(const char *thread, Survey *survey)
{
	enum { FUTEX_TIMEOUT = 3 };
	g_autofree char *call = file_text(thread, "syscall");
	char *next = call;
	uint64_t arguments[FUTEX_TIMEOUT + 1];
	long number = g_ascii_isdigit(*call) ? strtol(call, &next, 10) : -1;
	for (size_t i = 0; i < G_N_ELEMENTS(arguments); i++)
		arguments[i] = strtoull(next, &next, 16);

	switch (number) {
	case SYS_futex:
		return !arguments[FUTEX_TIMEOUT];
#ifdef SYS_pause
	case SYS_pause:
#endif
	case SYS_rt_sigsuspend:
	case SYS_wait4:
	case SYS_waitid:
		return true;
	case SYS_read: {
		g_autofree char *link = g_strdup_printf("%s/fd/%" PRIu64, thread, arguments[0]);
		char *target = g_file_read_link(link, NULL);
		g_ptr_array_add(survey->awaited_pipes, target ? target : g_strdup(""));
		return true;
	}
	default:
		return false;
	}
}

static bool all_sleep(pid_t id, Survey *survey)
{
	g_autofree char *process = g_strdup_printf("/proc/%d", id);
	g_autofree char *path = g_build_filename(process, "task", NULL);
	g_autoptr(GDir) threads = g_dir_open(path, 0, NULL);
	for (const char *name; threads && (name = g_dir_read_name(threads));) {
		g_autofree char *thread = g_build_filename(path, name, NULL);
		g_autofree char *status = file_text(thread, "status");
		const char *switches = text_after(status, "\nvoluntary_ctxt_switches:");
		if (strstr(status, "\nState:\tZ"))
			continue;
		if (!strstr(status, "\nState:\tS") || !switches ||
		    !sleeps_on_others(thread, survey))
			return false;
		survey->switches += strtoull(switches, NULL, 10);

		g_autofree char *children = file_text(thread, "children");
		char *next = children;
		for (long child; (child = strtol(next, &next, 10)) > 0;)
			if (!all_sleep((pid_t)child, survey))
				return false;
	}
	list_written_pipes(process, survey);
	return threads != NULL;
}

/* One that reads what none of them writes, such as the user's pipe, has something to wait for. */
static bool is_stuck(pid_t process, uint64_t *switches)
{
	g_autoptr(Strings) awaited = strings_new();
	g_autoptr(Strings) written = strings_new();
	Survey survey = {0, awaited, written};
	bool stuck = all_sleep(process, &survey);
	for (guint i = 0; i < awaited->len; i++)
		stuck &= strings_contain(written, awaited->pdata[i]);
	*switches = survey.switches;
	return stuck;
}

bool deadlock_is_certain(DeadlockWatch *watch, pid_t process, double now)
{
	if (now - watch->looked_at < LOOK_SECONDS)
		return false;
	uint64_t earlier = watch->switches;
	watch->looked_at = now;
	if (!is_stuck(process, &watch->switches))
		watch->since = 0;
	else if (!watch->since || watch->switches != earlier)
		watch->since = now;
	return watch->since && now - watch->since >= CERTAIN_SECONDS;
}
