/* Names for computed things. Two differ unless they were made in the same way. */
#pragma once

#include <stdint.h>

static inline uint64_t hash_pair(uint64_t a, uint64_t b)
{
	uint64_t mixed = (a ^ a >> 29) * 0x9e3779b97f4a7c15U + b;
	mixed = (mixed ^ mixed >> 32) * 0xd6e8feb86659fd93U;
	return mixed ^ mixed >> 32;
}
