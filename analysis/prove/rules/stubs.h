/*
 * For the linker's veneers and BOLT's stubs, which build an address in a scratch register and jump
 * there. They change no other register, and what they leave in that one is a leftover.
 */
#pragma once

#include "analysis/prove/event.h"

/* Where a call to an address arrives; the address itself if there is no stub. */
uint64_t stubs_follow_call(Pair *pair, Side side, uint64_t address);
/* Where a jump through a register goes, if it is a stub's; else 0. */
uint64_t stubs_follow_jump(Pair *pair, Side side, const Instruction *jump, Value target);
/* BOLT takes the PLT entries of one resolver, and on AArch64 of a function's aliases, for one. That
 * holds only for names that no other file can replace. */
bool stubs_are_aliases(const Walk *walk, uint64_t input, uint64_t output);
