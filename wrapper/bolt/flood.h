/* Tells a BOLT that prints one thing for ever from one that only prints a lot. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { FLOOD_MEMORY = 8 }; /* A loop may print this many different messages. */

typedef struct {
	uint64_t recent[FLOOD_MEMORY];
	unsigned next;
	uint64_t repeated_bytes; /* Since the last new message. */
} Repeats;

typedef struct {
	Repeats exact;
	Repeats alike; /* With numbers ignored. */
	bool repeats_error;
	uint64_t total_bytes;
} Flood;

void flood_note(Flood *flood, const char *message, size_t size);

/* An error has begun to repeat, so what follows may not be worth showing. */
bool flood_is_rising(const Flood *flood);

/* Why the run should be ended, or NULL. */
const char *flood_reason(const Flood *flood);
