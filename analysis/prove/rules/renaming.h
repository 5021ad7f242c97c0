/*
 * For -reg-reassign, where a function sets the low byte of a register that it has saved. The rest
 * is then the caller's, and comes from another register on each side. A walk that `forgets_saved`
 * takes it for garbage, the same on both, provided that the function never reads what it was given.
 */
#pragma once

#include "analysis/prove/event.h"

static inline void renaming_note_partial_write(Walk *walk, unsigned reg)
{
	walk->frame.has_partial_write |= (walk->saved & register_bit(reg)) != 0;
}

static inline Value renaming_garbage(void)
{
	return value_unknown(0x67617262616765, WHOLE);
}

static inline void renaming_note_store(Pair *pair, Side side, unsigned reg, Value place)
{
	const Walk *walk = pair->walk;
	if (!walk->method.forgets_saved || !(walk->saved & register_bit(reg)) ||
	    !value_is_in_stack(place))
		return;
	Value *held = &state_register(pair->state, reg)[side];
	if (values_agree(*held, value_at_entry(reg)))
		*held = renaming_garbage();
}

bool renaming_may_forget_saved(const Walk *walk);
