/*
 * For -frame-opt, -frame-opt-rm-stores, -reg-reassign and inlining, which change what is in the
 * frame.
 *
 * A private slot is followed on each side apart, and a store to it is no event. So the map from the
 * input's slots to the output's is the values that they hold.
 *
 * FRAME_EXACT    No slot is private.
 * FRAME_PRIVATE  All below the return address are. No address in the stack may escape.
 * FRAME_SHARED   Those are in which the input saves a register, or to which an inlined function
 *                pushes anything. No address that escapes may point at one, and the output may
 *                save only where the input has.
 *
 * With `shares_saves`, FRAME_SHARED takes only the pushes of inlined functions for private. That
 * suits a frame whose own saves have stayed, and to which a pointer leads.
 *
 * FRAME_SHARED does not follow a value through a local, which another thread may change. With
 * `forwards_locals` it does, for those reached by x86-64's frame pointer, if no pointer is made
 * from that: what alloca gives comes from the stack pointer.
 *
 * In each, the output may not reach under the red zone, nor need an alignment that the input does
 * not.
 */
#pragma once

#include "analysis/prove/event.h"

Value frames_load(Pair *pair, Side side, const Instruction *instruction, Value address,
		  unsigned size);
/* Returns whether the other side must make the same store. `place` need not be in the stack. */
bool frames_store(Pair *pair, Side side, const Instruction *instruction, Value place, Value value);
/* For the output's store, which has turned out to be a push of a function that was inlined. */
bool frames_take_for_save(Pair *pair);
/* Of BOLT's counters and thunks, below the stack pointer. */
void frames_scratch(Pair *pair, Side side, const Instruction *instruction);
/* For each instruction of a walk that `forwards_locals`. */
void frames_check_pointer(Pair *pair, Side side, const Instruction *instruction);
void frames_note_stack_pointer(Pair *pair, Side side);
/* For a move of the stack pointer that is no push. New locals take the place of popped saves. */
void frames_allocate(Pair *pair, Side side, Value before, Value after);

/* For `pointer & mask`. The frame goes on at a far offset, which is another for each such pair. */
bool frames_realign(Walk *walk, Value pointer, Value mask, Value *result);

/* Before a call, or a jump out of a frame: the callee finds the same stack. */
bool frames_check_call(Pair *pair, const Callee *callee);
void frames_complete_call(Pair *pair, const Callee *callee);

/* The conditions on the whole walk. */
void frames_check_walk(Walk *walk);
