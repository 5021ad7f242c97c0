/* What the proof has found out about a function's control flow, for those who follow it again. */
#pragma once

#include <stdint.h>

typedef struct {
	uint64_t from, to; /* From a call to 0: it does not return. */
} Edge;
