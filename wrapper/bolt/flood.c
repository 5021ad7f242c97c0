#include "bolt/flood.h"

#include <glib.h>
#include <string.h>
#include <xxhash.h>

#define RISING_BYTES 1024
#define SAME_ERROR_LIMIT (UINT64_C(1) << 20)
#define ALIKE_LIMIT (UINT64_C(32) << 20)
#define TOTAL_LIMIT (UINT64_C(4) << 30)

/* Returns whether the message is a recent one. */
static bool note_repeat(Repeats *repeats, uint64_t hash, size_t size)
{
	for (unsigned i = 0; i < FLOOD_MEMORY; i++) {
		if (repeats->recent[i] == hash) {
			repeats->repeated_bytes += size;
			return true;
		}
	}
	repeats->recent[repeats->next++ % FLOOD_MEMORY] = hash;
	repeats->repeated_bytes = 0;
	return false;
}

static uint64_t hash_without_numbers(const char *message, size_t size)
{
	uint64_t hash = 1;
	for (size_t i = 0; i < size; i++)
		if (!g_ascii_isxdigit(message[i]))
			hash = hash * 1099511628211U + (unsigned char)message[i];
	return hash;
}

void flood_note(Flood *flood, const char *message, size_t size)
{
	size_t with_newline = size + 1;
	flood->total_bytes += with_newline;
	note_repeat(&flood->alike, hash_without_numbers(message, size), with_newline);
	if (!note_repeat(&flood->exact, XXH3_64bits(message, size), with_newline))
		flood->repeats_error = false;
	else if (memmem(message, size, "ERROR", 5) || memmem(message, size, "error", 5))
		flood->repeats_error = true;
}

bool flood_is_rising(const Flood *flood)
{
	return flood->repeats_error && flood->exact.repeated_bytes > RISING_BYTES;
}

const char *flood_reason(const Flood *flood)
{
	if (flood->repeats_error && flood->exact.repeated_bytes > SAME_ERROR_LIMIT)
		return "prints one error without end";
	if (flood->alike.repeated_bytes > ALIKE_LIMIT)
		return "prints one message without end";
	return flood->total_bytes > TOTAL_LIMIT ? "printed more than the limit of 4 GiB" : NULL;
}
