#include "run/limits.h"

#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/statvfs.h>

#include "process/resources.h"

void usage_note(Usage *usage, const ChildExit *exit)
{
	if (exit->ending != ENDED_TIMEOUT)
		usage->longest_seconds = MAX(usage->longest_seconds, exit->seconds);
	usage->peak_bytes = MAX(usage->peak_bytes, exit->peak_bytes);
	if (exit->ending != ENDED_MEMORY && !child_was_killed(exit))
		usage->granted_bytes = MAX(usage->granted_bytes, exit->peak_bytes);
}

/* By size too: a failure may come at once on a binary that takes minutes to pass. */
static double scaled_seconds(const Session *session, const Usage *usage)
{
	return 20 + MAX(20 * usage->longest_seconds, 5 * session->input_megabytes);
}

/* What is free is an estimate of one moment, which an earlier run may have proved too low. */
static uint64_t scaled_bytes(const Usage *usage)
{
	uint64_t nearly_all = resources_free_memory(true) / 10 * 9;
	return MAX(nearly_all, 2 * usage->granted_bytes);
}

Limits limits_for_bolt(const Session *session, const Usage *usage, const Trial *trial)
{
	const Settings *settings = session->settings;
	Limits limits = {settings->timeout, settings->memory};

	/* A first run is ended only on evidence, since nothing says yet what it should take. */
	if (trial->mode->is_shown || (!usage->longest_seconds && !session->facts))
		return limits;
	return (Limits){limits.seconds ? limits.seconds : scaled_seconds(session, usage),
			limits.bytes ? limits.bytes : scaled_bytes(usage)};
}

Limits limits_for_checks(const Session *session, const Usage *usage)
{
	return (Limits){10 * scaled_seconds(session, usage), scaled_bytes(usage)};
}

uint64_t limits_for_output(const Session *session)
{
	return (UINT64_C(1024) + 64 * (uint64_t)session->input_megabytes) << 20;
}

bool limits_disk_is_full(const char *folder, const char *output)
{
	enum { NEARLY_NOTHING = 1 << 16 };
	struct statvfs disk;
	if (statvfs(folder, &disk) == 0 && disk.f_blocks &&
	    disk.f_bfree * disk.f_frsize < NEARLY_NOTHING)
		return true;

	struct rlimit limit;
	struct stat status;
	return output && getrlimit(RLIMIT_FSIZE, &limit) == 0 && stat(output, &status) == 0 &&
	       (rlim_t)status.st_size >= limit.rlim_cur;
}
