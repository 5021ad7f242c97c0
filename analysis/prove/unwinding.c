#include "analysis/prove/unwinding.h"

enum { DEEPEST_STACK = 16 };

/* One side at a call. */
typedef struct {
	Pair *pair;
	Side side;
	uint64_t address;
	FrameRow row;
	Value cfa;
} Frame;

static Value plus(Value value, int64_t amount)
{
	return (Value){value.base, value.offset + (uint64_t)amount};
}

static Value register_in(const Frame *frame, unsigned reg)
{
	return reg < frame->pair->walk->machine->register_count
		       ? value_in_use(state_register(frame->pair->state, reg)[frame->side])
		       : value_unknown(reg, WHOLE);
}

static Value load(const Frame *frame, Value address)
{
	const State *state = frame->pair->state;
	int64_t offset = (int64_t)address.offset;
	bool is_private = frame->pair->walk->method.frame == FRAME_PRIVATE && offset < 0;
	return value_is_in_stack(address)
		       ? value_in_use(state_load(state, frame->side, offset, WHOLE,
						 is_private ? GAP_GARBAGE : GAP_MEMORY))
		       : value_loaded(state->memory, address, WHOLE);
}

static Value combine(uint8_t operation, Value a, Value b)
{
	if ((operation == DW_OP_plus || operation == DW_OP_minus) && value_is_constant(b))
		return plus(a, (int64_t)(operation == DW_OP_plus ? b.offset : -b.offset));
	return value_unknown(hash_pair(hash_pair(operation, value_key(a)), value_key(b)), WHOLE);
}

/* False for an operation that is not modelled. */
static bool operate(const Frame *frame, Cursor *program, Value *stack, unsigned *depth)
{
	uint8_t operation = cursor_byte(program);
	Value *top = &stack[*depth - 1];
	if (operation >= DW_OP_breg0 && operation <= DW_OP_breg31)
		stack[(*depth)++] =
			plus(register_in(frame, frame->pair->walk->machine->register_of_dwarf(
							operation - DW_OP_breg0)),
			     (int64_t)cursor_leb(program, true));
	else if (operation >= DW_OP_lit0 && operation <= DW_OP_lit31)
		stack[(*depth)++] = value_constant(operation - DW_OP_lit0);
	else if (operation == DW_OP_constu || operation == DW_OP_consts)
		stack[(*depth)++] = value_constant(cursor_leb(program, operation == DW_OP_consts));
	else if (operation == DW_OP_deref)
		*top = load(frame, *top);
	else if (operation == DW_OP_plus_uconst)
		*top = plus(*top, (int64_t)cursor_uleb(program));
	else if (*depth > 1 &&
		 (operation == DW_OP_plus || operation == DW_OP_minus || operation == DW_OP_mul ||
		  operation == DW_OP_and || operation == DW_OP_shl))
		stack[--*depth - 1] = combine(operation, top[-1], *top);
	else
		return false;
	return !program->has_failed && *depth < DEEPEST_STACK;
}

static Value evaluate(const Frame *frame, Rule rule)
{
	Walk *walk = frame->pair->walk;
	FrameEntry entry;
	RuleExpression expression = {0};
	if (frame_tables_find(exception_tables_frames(walk->exceptions[frame->side]),
			      FRAMES_AT_RUN_TIME, frame->address, &entry))
		expression = frame_rules_expression(&entry, walk->machine, rule);
	Value stack[DEEPEST_STACK] = {frame->cfa};
	unsigned depth = 1;
	bool is_known = expression.operation;
	while (is_known && cursor_has_more(&expression.program))
		is_known = operate(frame, &expression.program, stack, &depth);
	/* An exact walk has the same frame on both sides, so one spelling has one value. */
	if (!is_known)
		return value_unknown(hash_pair((uint32_t)rule.number,
					       walk->method.frame != FRAME_EXACT && frame->side),
				     WHOLE);
	return expression.operation == DW_CFA_expression ? load(frame, stack[depth - 1])
							 : stack[depth - 1];
}

static Value recover(const Frame *frame, Rule rule, unsigned reg)
{
	switch (rule.kind) {
	case RULE_UNCHANGED:
		return register_in(frame, reg);
	case RULE_SAVED:
		return load(frame, plus(frame->cfa, rule.number));
	case RULE_REGISTER:
		return plus(register_in(frame, rule.reg), rule.number);
	case RULE_EXPRESSION:
		return evaluate(frame, rule);
	default:
		return value_constant(0);
	}
}

static bool read_frame(Pair *pair, Side side, uint64_t return_address, Frame *frame)
{
	const FrameRow *row = walk_row_at(pair->walk, side, return_address - 1);
	if (row) {
		*frame = (Frame){pair, side, return_address - 1, .row = *row};
		frame->cfa = recover(frame, row->cfa, NO_REGISTER);
	}
	return row;
}

static bool find_one_caller(const Frame *before, const Frame *after)
{
	for (uint64_t left = before->row.changed | after->row.changed; left; left &= left - 1) {
		unsigned reg = (unsigned)__builtin_ctzll(left);
		Value found = recover(after, after->row.registers[reg], reg);
		if (!values_agree(found, recover(before, before->row.registers[reg], reg)) &&
		    (after->pair->walk->method.frame == FRAME_EXACT ||
		     !values_agree(found, value_at_entry(reg))))
			return false;
	}
	return values_agree(before->cfa, after->cfa);
}

bool unwinding_check_call(Pair *pair)
{
	Walk *walk = pair->walk;
	Point site = pair_event(pair, SIDE_INPUT)->next;
	bool is_inlined = site.inlining;
	while (site.inlining)
		site = (Point){walk_inlining(walk, site.inlining)->return_address,
			       .inlining = walk_inlining(walk, site.inlining)->parent};
	Frame before, after;
	if (!read_frame(pair, SIDE_INPUT, site.address, &before) ||
	    !read_frame(pair, SIDE_OUTPUT, pair_event(pair, SIDE_OUTPUT)->next.address, &after) ||
	    !(frame_row_has_expression(&before.row) || frame_row_has_expression(&after.row)) ||
	    find_one_caller(&before, &after))
		return true;
	return is_inlined
		       ? walk_give_up(walk, "its unwind rules are expressions, and a call is "
					    "inlined under them")
		       : walk_refute(walk, TOPIC_UNWINDING, pair_place(pair),
				     "an unwind rule that is an expression finds another caller");
}
