#include "support/reading.h"

#include <errno.h>
#include <fcntl.h>

static _Atomic bool was_refused;

void reading_note_failure(void)
{
	if (errno == EMFILE || errno == ENFILE || errno == ENOMEM || errno == EIO)
		was_refused = true;
}

int reading_open(const char *path, int flags)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC | flags);
	if (fd < 0)
		reading_note_failure();
	return fd;
}

FILE *reading_open_stream(const char *path)
{
	FILE *stream = fopen(path, "rbe");
	if (!stream)
		reading_note_failure();
	return stream;
}

bool reading_take_refusal(void)
{
	bool refused = was_refused;
	was_refused = false;
	return refused;
}
