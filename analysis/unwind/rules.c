#include "analysis/unwind/rules.h"

#include "support/hash.h"

enum { MOST_ROWS = 1 << 16, MOST_REMEMBERED = 1 << 12, LONGEST_PROGRAM = 1 << 20 };

typedef struct {
	const FrameEntry *entry;
	const Machine *machine;
	Cursor program;
	FrameRow row, initial;
	GArray *rows, *remembered; /* Either may be NULL. */
	Rule sought;
	RuleExpression found;
} Run;

static uint8_t register_numbered(const Run *run, uint64_t number)
{
	if (number == run->entry->return_column)
		return return_address_register(run->machine);
	uint8_t reg = run->machine->register_of_dwarf((unsigned)MIN(number, UINT16_MAX));
	return reg < PUSHED_RETURN_ADDRESS ? reg : NO_REGISTER;
}

static uint8_t take_register(Run *run)
{
	return register_numbered(run, cursor_uleb(&run->program));
}

static int32_t narrowed(uint64_t number)
{
	return (int32_t)CLAMP((int64_t)number, INT32_MIN, INT32_MAX);
}

static int32_t take_scaled(Run *run, bool is_signed)
{
	return narrowed(cursor_leb(&run->program, is_signed) * run->entry->data_factor);
}

static Rule take_expression(Run *run, uint8_t operation)
{
	uint64_t digest = operation;
	Cursor program = cursor_take(&run->program, cursor_uleb(&run->program));
	for (Cursor bytes = program; cursor_has_more(&bytes);)
		digest = hash_pair(digest, cursor_byte(&bytes));
	Rule rule = {(int32_t)(digest & INT32_MAX), RULE_EXPRESSION, 0};
	if (run->sought.kind != RULE_EXPRESSION || run->sought.number == rule.number)
		run->found = (RuleExpression){operation, program};
	return rule;
}

static void set_rule(Run *run, uint8_t reg, Rule rule)
{
	run->row.is_partial |= reg == NO_REGISTER;
	if (reg == NO_REGISTER)
		return;
	run->row.registers[reg] = rule;
	run->row.changed &= ~(UINT64_C(1) << reg);
	run->row.changed |= (uint64_t)(rule.kind != RULE_UNCHANGED) << reg;
}

static void restore_rule(Run *run, uint8_t reg)
{
	if (reg != NO_REGISTER)
		set_rule(run, reg, run->initial.registers[reg]);
}

static void advance_to(Run *run, uint64_t address)
{
	if (address < run->row.address)
		run->program.has_failed = true;
	if (run->program.has_failed || address == run->row.address)
		return;
	if (run->rows)
		g_array_append_val(run->rows, run->row);
	run->row.address = address;
}

static void advance(Run *run, uint64_t distance)
{
	advance_to(run, run->row.address + distance * run->entry->code_factor);
}

static void remember_state(Run *run)
{
	if (!run->remembered)
		run->remembered = g_array_new(FALSE, FALSE, sizeof(FrameRow));
	g_array_append_val(run->remembered, run->row);
}

static void restore_state(Run *run)
{
	GArray *stack = run->remembered;
	if (!stack || !stack->len) {
		run->program.has_failed = true;
		return;
	}
	uint64_t address = run->row.address, arguments_size = run->row.arguments_size;
	run->row = g_array_index(stack, FrameRow, stack->len - 1);
	run->row.address = address;
	run->row.arguments_size = arguments_size;
	g_array_set_size(stack, stack->len - 1);
}

static void define_cfa(Run *run, uint8_t operation)
{
	Rule *cfa = &run->row.cfa;
	if (operation == DW_CFA_def_cfa || operation == DW_CFA_def_cfa_sf ||
	    operation == DW_CFA_def_cfa_register) {
		cfa->kind = RULE_REGISTER;
		cfa->reg = take_register(run);
	}
	if (operation == DW_CFA_def_cfa || operation == DW_CFA_def_cfa_offset)
		cfa->number = narrowed(cursor_uleb(&run->program));
	else if (operation == DW_CFA_def_cfa_sf || operation == DW_CFA_def_cfa_offset_sf)
		cfa->number = take_scaled(run, true);
	else if (operation == DW_CFA_def_cfa_expression)
		*cfa = take_expression(run, operation);
}

static Rule take_rule(Run *run, uint8_t operation)
{
	switch (operation) {
	case DW_CFA_offset_extended:
	case DW_CFA_offset_extended_sf:
		return (Rule){take_scaled(run, operation == DW_CFA_offset_extended_sf), RULE_SAVED,
			      0};
	case DW_CFA_GNU_negative_offset_extended:
		return (Rule){narrowed(0 - (uint64_t)take_scaled(run, false)), RULE_SAVED, 0};
	case DW_CFA_val_offset:
	case DW_CFA_val_offset_sf:
		return (Rule){take_scaled(run, operation == DW_CFA_val_offset_sf), RULE_EXPRESSION,
			      0};
	case DW_CFA_expression:
	case DW_CFA_val_expression:
		return take_expression(run, operation);
	case DW_CFA_register:
		return (Rule){0, RULE_REGISTER, take_register(run)};
	case DW_CFA_undefined:
		return (Rule){0, RULE_UNDEFINED, 0};
	default:
		run->program.has_failed |= operation != DW_CFA_same_value;
		return (Rule){0, RULE_UNCHANGED, 0};
	}
}

static void run_extended(Run *run, uint8_t operation)
{
	switch (operation) {
	case DW_CFA_nop:
		break;
	case DW_CFA_set_loc:
		advance_to(run, cursor_pointer(&run->program, run->entry->address_encoding));
		break;
	case DW_CFA_advance_loc1:
	case DW_CFA_advance_loc2:
	case DW_CFA_advance_loc4:
		advance(run,
			cursor_unsigned(&run->program, 1U << (operation - DW_CFA_advance_loc1)));
		break;
	case DW_CFA_restore_extended:
		restore_rule(run, take_register(run));
		break;
	case DW_CFA_remember_state:
		remember_state(run);
		break;
	case DW_CFA_restore_state:
		restore_state(run);
		break;
	case DW_CFA_def_cfa:
	case DW_CFA_def_cfa_sf:
	case DW_CFA_def_cfa_register:
	case DW_CFA_def_cfa_offset:
	case DW_CFA_def_cfa_offset_sf:
	case DW_CFA_def_cfa_expression:
		define_cfa(run, operation);
		break;
	case DW_CFA_AARCH64_negate_ra_state:
		run->row.is_signed = !run->row.is_signed;
		break;
	case DW_CFA_GNU_args_size:
		run->row.arguments_size = cursor_uleb(&run->program);
		break;
	default: {
		uint8_t reg = take_register(run);
		set_rule(run, reg, take_rule(run, operation));
	}
	}
}

static RulesResult run_program(Run *run, Cursor program)
{
	uint64_t start = program.address;
	for (run->program = program; cursor_has_more(&run->program) &&
				     run->row.address - run->entry->address < run->entry->size;) {
		if ((run->rows && run->rows->len >= MOST_ROWS) ||
		    run->program.address - start > LONGEST_PROGRAM ||
		    (run->remembered && run->remembered->len >= MOST_REMEMBERED))
			return RULES_TOO_MANY;

		uint8_t operation = cursor_byte(&run->program),
			operand = operation % DW_CFA_advance_loc;
		if (operation >= DW_CFA_restore)
			restore_rule(run, register_numbered(run, operand));
		else if (operation >= DW_CFA_offset)
			set_rule(run, register_numbered(run, operand),
				 take_rule(run, DW_CFA_offset_extended));
		else if (operation >= DW_CFA_advance_loc)
			advance(run, operand);
		else
			run_extended(run, operation);
	}
	return run->program.has_failed ? RULES_DAMAGED : RULES_READ;
}

static RulesResult run_entry(Run *run)
{
	run->row = (FrameRow){run->entry->address, .cfa.kind = RULE_UNDEFINED};
	RulesResult result = run_program(run, run->entry->initial_program);
	run->initial = run->row;
	if (result == RULES_READ)
		result = run_program(run, run->entry->program);
	g_clear_pointer(&run->remembered, g_array_unref);
	return result;
}

RulesResult frame_rules_read(const FrameEntry *entry, const Machine *machine, GArray *rows)
{
	Run run = {entry, machine, .rows = rows};
	RulesResult result = run_entry(&run);
	g_array_append_val(rows, run.row);
	return result;
}

RuleExpression frame_rules_expression(const FrameEntry *entry, const Machine *machine, Rule rule)
{
	Run run = {entry, machine, .sought = rule};
	run_entry(&run);
	return run.found;
}

bool frame_rules_have_expression(const FrameEntry *entry, const Machine *machine)
{
	return frame_rules_expression(entry, machine, (Rule){0}).operation;
}

bool frame_row_has_expression(const FrameRow *row)
{
	for (uint64_t left = row->changed; left; left &= left - 1)
		if (row->registers[__builtin_ctzll(left)].kind == RULE_EXPRESSION)
			return true;
	return row->cfa.kind == RULE_EXPRESSION;
}

bool frame_rows_agree(const FrameRow *a, const FrameRow *b)
{
	return a == b ||
	       (a->is_signed == b->is_signed && !memcmp(&a->cfa, &b->cfa, sizeof a->cfa) &&
		!memcmp(a->registers, b->registers, sizeof a->registers));
}

static uint64_t end_of(const GArray *rows, guint index)
{
	return index + 1 < rows->len ? g_array_index(rows, FrameRow, index + 1).address
				     : UINT64_MAX;
}

bool frame_rules_are_same(const FrameEntry *a, const FrameEntry *b, const Machine *machine)
{
	g_autoptr(GArray) left = g_array_new(FALSE, FALSE, sizeof(FrameRow));
	g_autoptr(GArray) right = g_array_new(FALSE, FALSE, sizeof(FrameRow));
	if (frame_rules_read(a, machine, left) != frame_rules_read(b, machine, right))
		return false;

	for (guint i = 0, j = 0; i < left->len && j < right->len;) {
		if (!frame_rows_agree(&g_array_index(left, FrameRow, i),
				      &g_array_index(right, FrameRow, j)))
			return false;
		uint64_t end = MIN(end_of(left, i), end_of(right, j));
		if (end - a->address >= a->size)
			break;
		i += end_of(left, i) == end;
		j += end_of(right, j) == end;
	}
	return true;
}

const FrameRow *row_reader_at(RowReader *reader, const FrameTables *tables, const Machine *machine,
			      uint64_t address)
{
	if (address - reader->code.address >= reader->code.size) {
		FrameEntry entry;
		if (!frame_tables_find(tables, FRAMES_AT_RUN_TIME, address, &entry))
			return NULL;
		if (!reader->rows)
			reader->rows = g_array_new(FALSE, FALSE, sizeof(FrameRow));
		reader->code = (Span){entry.address, entry.size};
		if (frame_rules_read(&entry, machine, g_array_set_size(reader->rows, 0)) !=
		    RULES_READ)
			g_array_set_size(reader->rows, 0);
		reader->rows_read += reader->rows->len;
	}
	guint count = spans_starting_until(reader->rows, address);
	return count ? &g_array_index(reader->rows, FrameRow, count - 1) : NULL;
}

void row_reader_clear(RowReader *reader)
{
	g_clear_pointer(&reader->rows, g_array_unref);
}
