/* The values that one side's instruction reads and writes, and the addresses that it forms. */
#pragma once

#include "analysis/prove/event.h"

typedef struct {
	Pair *pair;
	Walk *walk;
	Side side;
	const Instruction *instruction;
} Step;

/* The inputs of a computation, so far. */
typedef struct {
	uint64_t name;
	Value sided; /* The first label or table among them, which the result stays tied to. */
} Mix;

static inline Value *register_of(const Step *step, unsigned reg)
{
	return &state_register(step->pair->state, reg)[step->side];
}

static inline Value value_in(const Step *step, unsigned reg)
{
	return reg == NO_REGISTER ? value_constant(0) : value_in_use(*register_of(step, reg));
}

/* For a computation whose result may be used as an address. */
void mix_add(const Step *step, Mix *mix, Value value);
Value mix_result(const Mix *mix, unsigned which, unsigned size);

Value operand_narrowed(const Step *step, Value value, unsigned size);
Value operand_sum(const Step *step, Value value, int64_t amount);
/* a + b * scale, if that is a step of a jump through a table. */
bool operand_sum_in_table(Value a, Value b, unsigned scale, Value *result);
Value operand_address(const Step *step, const Memory *memory);

Value operand_load(const Step *step, Value address, unsigned size);
Value operand_read_whole(const Step *step, Operand operand);
Value operand_read(const Step *step, Operand operand);
void operand_write(const Step *step, Operand operand, Value value);
