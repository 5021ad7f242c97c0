#include "process/resources.h"

#include <math.h>
#include <sched.h>
#include <string.h>

#include "support/files.h"
#include "support/text.h"

/* The number that follows `label`. Absent, "max" and -1 are all 0. */
static uint64_t read_number(const char *folder, const char *name, const char *label)
{
	g_autofree char *text = file_text(folder, name);
	const char *number = text_after(text, label);
	return number && *number != '-' ? g_ascii_strtoull(number, NULL, 10) : 0;
}

/* Only one of the two cgroup versions has its files in a folder, so sums pick that one. */
static void tighten(const char *folder, CgroupLimits *limits)
{
	uint64_t quota =
		read_number(folder, "cpu.max", "") + read_number(folder, "cpu.cfs_quota_us", "");
	uint64_t period =
		read_number(folder, "cpu.max", " ") + read_number(folder, "cpu.cfs_period_us", "");
	if (quota && period)
		limits->cores = MIN(limits->cores, (double)quota / (double)period);

	uint64_t most = read_number(folder, "memory.max", "") +
			read_number(folder, "memory.limit_in_bytes", "");
	/* Not the whole usage: the page cache in it is given back on demand. */
	uint64_t used = read_number(folder, "memory.stat", "total_rss ");
	if (!used)
		used = read_number(folder, "memory.stat", "anon ");
	if (most)
		limits->free_memory = MIN(limits->free_memory, most - MIN(used, most));
}

CgroupLimits resources_cgroup_limits(const char *membership, const char *mount)
{
	CgroupLimits limits = {INFINITY, UINT64_MAX};
	g_auto(GStrv) lines = g_strsplit(membership, "\n", -1);
	for (char **line = lines; *line; line++) {
		g_auto(GStrv) fields = g_strsplit(*line, ":", 3); /* ID:CONTROLLERS:PATH */
		if (g_strv_length(fields) != 3)
			continue;
		for (char *end = fields[2] + strlen(fields[2]); end;
		     end = strrchr(fields[2], '/')) {
			*end = '\0';
			g_autofree char *folder =
				g_build_filename(mount, fields[1], fields[2], NULL);
			tighten(folder, &limits);
		}
	}
	return limits;
}

static CgroupLimits our_limits(void)
{
	g_autofree char *membership = file_text("/proc/self", "cgroup");
	return resources_cgroup_limits(membership, "/sys/fs/cgroup");
}

unsigned resources_cores(void)
{
	cpu_set_t allowed;
	double cores = sched_getaffinity(0, sizeof allowed, &allowed) == 0
			       ? CPU_COUNT(&allowed)
			       : (int)g_get_num_processors();
	return (unsigned)fmax(fmin(cores, ceil(our_limits().cores)), 1);
}

uint64_t resources_free_memory(bool with_swap)
{
	uint64_t available = read_number("/proc", "meminfo", "MemAvailable:") * 1024;
	uint64_t in_cgroup = our_limits().free_memory;
	if (!available)
		return in_cgroup;
	return MIN(available, in_cgroup) +
	       (with_swap ? read_number("/proc", "meminfo", "SwapFree:") * 1024 : 0);
}
