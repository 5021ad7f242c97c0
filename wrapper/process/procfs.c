#include "process/procfs.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "support/files.h"

static char *read_entry(pid_t process, const char *entry)
{
	g_autofree char *folder = g_strdup_printf("/proc/%d/task/%d", process, process);
	return file_text(folder, entry);
}

uint64_t procfs_resident_bytes(pid_t process)
{
	g_autofree char *sizes = read_entry(process, "statm");
	g_autofree char *children = read_entry(process, "children");
	const char *resident = strchr(sizes, ' ');
	uint64_t bytes = resident ? strtoull(resident, NULL, 10) * (uint64_t)getpagesize() : 0;
	char *next = children;
	for (long child; (child = strtol(next, &next, 10)) > 0;)
		bytes += procfs_resident_bytes((pid_t)child);
	return bytes;
}

static bool read_state(pid_t process, char *state, pid_t *parent)
{
	g_autofree char *line = read_entry(process, "stat");
	const char *name_end = strrchr(line, ')'); /* "PID (NAME) STATE PARENT" */
	if (!name_end || strlen(name_end) < 5)
		return false;
	*state = name_end[2];
	*parent = (pid_t)strtol(name_end + 3, NULL, 10);
	return true;
}

bool procfs_is_stopped(pid_t process)
{
	char state = 0;
	pid_t parent = 0;
	return read_state(process, &state, &parent) && state == 'T';
}

static GArray *list_tasks(const char *path, bool (*wanted)(char state, pid_t parent))
{
	GArray *found = g_array_new(FALSE, FALSE, sizeof(pid_t));
	g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
	for (const char *name; folder && (name = g_dir_read_name(folder));) {
		pid_t task = (pid_t)strtol(name, NULL, 10), parent = 0;
		char state = 0;
		if (task > 0 && read_state(task, &state, &parent) && wanted(state, parent))
			g_array_append_val(found, task);
	}
	return found;
}

static bool is_our_child(char state G_GNUC_UNUSED, pid_t parent)
{
	return parent == getpid();
}

static bool is_running(char state, pid_t parent G_GNUC_UNUSED)
{
	return state == 'R';
}

GArray *procfs_our_children(void)
{
	return list_tasks("/proc", is_our_child);
}

pid_t procfs_busy_thread(pid_t process)
{
	g_autofree char *path = g_strdup_printf("/proc/%d/task", process);
	g_autoptr(GArray) running = list_tasks(path, is_running);
	return running->len ? g_array_index(running, pid_t, 0) : process;
}
