/*
 * For -reg-reassign. What a saved register holds before the function sets it is the caller's, and
 * comes from another register on each side. Compiled code seems to read that where it sets only the
 * low byte, and on the path that runs on after a call which never returns there.
 *
 * A walk that `forgets_saved` takes it for garbage, the same on both sides. No instruction may read
 * it on all paths; nor on any path before a call, unless the function sets low bytes. The output
 * must give each register back.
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

/* At a return or a tail call. */
void renaming_check_exit(Pair *pair);

bool renaming_may_forget_saved(const Walk *walk);
