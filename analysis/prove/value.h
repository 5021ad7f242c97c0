/*
 * What a register or a stack slot holds: a named unknown plus a constant. Equal names mean equal
 * values, since a name is a hash of how the value was made. Addresses of functions are the output's
 * on both sides.
 */
#pragma once

#include <stdbool.h>

#include "support/hash.h"

typedef struct {
	uint64_t base; /* 0 for a constant. */
	uint64_t offset;
} Value;

enum {
	VALUE_NARROW = 1, /* The base fits in 32 bits. */
	/* It is, or was computed from, an address that each side has in a place of its own: a jump
	 * table, a label or a page. `offset` holds that address, and does not count as a
	 * difference. */
	VALUE_SIDED = 2,
	VALUE_IN_CODE = 4, /* That address is in code. */
	VALUE_SIDE_BITS = VALUE_SIDED | VALUE_IN_CODE,

	BASE_STACK = 8, /* The stack pointer at the function's entry. */
	BASE_LABEL = 16,
	BASE_PAGE = 24,
};

static inline Value value_constant(uint64_t number)
{
	return (Value){0, number};
}

static inline Value value_unknown(uint64_t name)
{
	return (Value){(name & ~UINT64_C(7)) | UINT64_C(1) << 63, 0};
}

static inline bool value_is_sided(Value value)
{
	return value.base & VALUE_SIDED;
}

static inline bool value_is_in_stack(Value value)
{
	return value.base == BASE_STACK;
}

/* The address itself, and not something computed from it. */
static inline bool value_is_exactly(Value value, uint64_t base)
{
	return (value.base & ~(uint64_t)VALUE_IN_CODE) == (base | VALUE_SIDED);
}

static inline bool value_is_narrow(Value value)
{
	if (!value.base)
		return value.offset <= UINT32_MAX;
	return (value.base & VALUE_NARROW) && (value_is_sided(value) || !value.offset);
}

/* Equal for values that are the same on the two sides. */
static inline uint64_t value_key(Value value)
{
	uint64_t base = (value.base & ~(uint64_t)VALUE_SIDE_BITS) * 0xff51afd7ed558ccdU;
	return (base ^ base >> 31) + (value_is_sided(value) ? 0 : value.offset);
}

static inline bool value_is_identical(Value a, Value b)
{
	return a.base == b.base && a.offset == b.offset;
}

/* The inputs of a computation, so far. */
typedef struct {
	uint64_t name;
	Value sided; /* The one whose address the result keeps. */
} Mix;

/* An index can come of a mask that only looks like an address in code, so a table's own counts
 * more. */
static inline int value_precedence(Value value)
{
	if (!value_is_sided(value) || value_is_exactly(value, BASE_PAGE))
		return 0;
	return 1 + 2 * value_is_exactly(value, BASE_LABEL) + ((value.base & VALUE_IN_CODE) != 0);
}

static inline void mix_add(Mix *mix, Value value)
{
	mix->name = hash_pair(mix->name, value_key(value));
	if (value_is_sided(value) && value_precedence(value) > value_precedence(mix->sided))
		mix->sided = value;
}

static inline Value mix_result(const Mix *mix, unsigned which, unsigned size)
{
	Value result = value_unknown(mix->name + which * 0x2545f4914f6cdd18U);
	result.base |= (size <= 4 ? VALUE_NARROW : 0) | (mix->sided.base & VALUE_SIDE_BITS);
	result.offset = mix->sided.offset;
	return result;
}

/* The low bytes, zero-extended. */
static inline Value value_narrowed(Value value, unsigned size)
{
	if (size >= 8 || (size == 4 && value_is_narrow(value)) ||
	    (size == 4 && value_is_exactly(value, BASE_LABEL) && value.offset <= UINT32_MAX))
		return value;
	if (!value.base)
		return value_constant(value.offset & ((UINT64_C(1) << 8 * size) - 1));
	Mix mix = {.name = size};
	mix_add(&mix, value);
	return mix_result(&mix, 0, size);
}
