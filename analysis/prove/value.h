/*
 * What a register or a stack slot holds: a named unknown plus a constant. Equal names mean equal
 * values, since a name is a hash of how the value was made. A function's address is the output's on
 * both sides.
 */
#pragma once

#include <stdbool.h>

#include "support/hash.h"

typedef struct {
	uint64_t base; /* A name, a form and bits. 0 for a constant. */
	uint64_t offset;
} Value;

typedef enum {
	FORM_PLAIN,
	FORM_STACK,    /* From the stack pointer at the function's entry. */
	FORM_IMAGE,    /* From where a position-independent file is loaded. */
	FORM_LOW_BYTE, /* Its name is its low byte's, and `offset` stands for the rest. */
	FORM_LOW_WORD, /* The same of its low two bytes. */
	FORM_PAGE,     /* Half an address in code. */

	/*
	 * Each side has these in a place of its own. They are named after the input's, and `offset`
	 * is no part of the value: in the input it is that address, and in the output a Label's
	 * index.
	 */
	FORM_LABEL,
	FORM_FROM_LABEL, /* Computed from one. */
	FORM_TABLE,
	FORM_FROM_TABLE,
	FORM_ELEMENT,	      /* The address of an entry of a jump table. */
	FORM_TARGET,	      /* An entry of 8 bytes. */
	FORM_SHORT_ENTRY,     /* One of 4, */
	FORM_DISTANCE,	      /* with its sign extended, */
	FORM_RELATIVE_TARGET, /* and added to its table's address. */
} Form;

enum {
	VALUE_NARROW = 1,   /* The base fits in 32 bits. */
	VALUE_COMPUTED = 2, /* It was not just loaded or passed. */
	VALUE_LEFTOVER = 4, /* See rules/leftovers.h. No part of the value. */
	VALUE_EXTENDED = 8, /* The base fits in 32 bits, or is negative. */
	FORM_SHIFT = 4,
	VALUE_LOW_BITS = 0xff,
};

static inline Value value_constant(uint64_t number)
{
	return (Value){0, number};
}

static inline Value value_of_form(Form form, uint64_t name, uint64_t offset)
{
	return (Value){(name & ~(uint64_t)VALUE_LOW_BITS) | (uint64_t)form << FORM_SHIFT, offset};
}

static inline Value value_unknown(uint64_t name, unsigned size)
{
	return (Value){(name & ~(uint64_t)VALUE_LOW_BITS) | UINT64_C(1) << 63 |
			       (size <= 4 ? VALUE_NARROW : 0),
		       0};
}

static inline Value value_in_stack(int64_t offset)
{
	return value_of_form(FORM_STACK, 0, (uint64_t)offset);
}

/* The nth result of a computation. */
static inline uint64_t name_of_part(uint64_t name, unsigned which)
{
	return name + (which + 1) * 0x2545f4914f6cdd1dU;
}

static inline Form value_form(Value value)
{
	return (Form)((value.base & VALUE_LOW_BITS) >> FORM_SHIFT);
}

/* How many low bytes were set apart from the rest: 1, 2, or 0 for another form. */
static inline unsigned value_low_size(Value value)
{
	return value_form(value) == FORM_LOW_BYTE ? 1 : value_form(value) == FORM_LOW_WORD ? 2 : 0;
}

static inline uint64_t value_name(Value value)
{
	return value.base & ~(uint64_t)VALUE_LOW_BITS;
}

static inline Value value_in_use(Value value)
{
	return (Value){value.base & ~(uint64_t)VALUE_LEFTOVER, value.offset};
}

static inline bool value_is_constant(Value value)
{
	return !value_in_use(value).base;
}

static inline bool value_is_in_stack(Value value)
{
	return value_form(value) == FORM_STACK;
}

static inline bool value_is_sided(Value value)
{
	return value_form(value) >= FORM_LABEL;
}

static inline bool value_is_narrow(Value value)
{
	if (value_is_constant(value))
		return value.offset <= UINT32_MAX;
	return (value.base & VALUE_NARROW) && (value_is_sided(value) || !value.offset);
}

/* Equal for values that are the same on the two sides. */
static inline uint64_t value_key(Value value)
{
	uint64_t base = value_in_use(value).base * 0xff51afd7ed558ccdU;
	return (base ^ base >> 31) + (value_is_sided(value) ? 0 : value.offset);
}

static inline bool values_agree(Value a, Value b)
{
	return value_in_use(a).base == value_in_use(b).base &&
	       (a.offset == b.offset || value_is_sided(a));
}

/* Whether they are the same but for what is left over. A low part that was set since is not. */
static inline bool values_differ_by_leftover(Value a, Value b)
{
	bool has_low_part = value_low_size(a) || value_low_size(b);
	return ((a.base | b.base) & VALUE_LEFTOVER) &&
	       (!has_low_part || value_in_use(a).base == value_in_use(b).base);
}

static inline bool value_is_short_or_negative(Value value)
{
	return value_is_narrow(value) || ((value.base & VALUE_EXTENDED) && !value.offset);
}

static inline bool value_is_identical(Value a, Value b)
{
	return a.base == b.base && a.offset == b.offset;
}

/* The low bytes, zero-extended. */
static inline Value value_narrowed(Value value, unsigned size)
{
	if (size >= 8 || (size == 4 && value_is_narrow(value)))
		return value;
	if (value_low_size(value) == size)
		return value_unknown(value.base, size);
	if (value_is_constant(value))
		return value_constant(value.offset & ((UINT64_C(1) << 8 * size) - 1));
	return value_unknown(hash_pair(size, value_key(value)), size);
}

/* `memory` names the contents of all memory at one time. */
static inline Value value_loaded(uint64_t memory, Value address, unsigned size)
{
	return value_unknown(hash_pair(memory + size, value_key(address)), size);
}

/* What a register holds at the function's entry. */
static inline Value value_at_entry(unsigned reg)
{
	return value_unknown(name_of_part(0x656e747279, reg), 8);
}
