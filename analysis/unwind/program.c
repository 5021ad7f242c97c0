#include "analysis/unwind/program.h"
#include "analysis/dwarf/put.h"

enum { DWARF_REGISTERS = 128, X86_STACK = 7, X86_RETURN = 16, ARM_STACK = 31, RISCV_STACK = 2 };

static void put_byte(GByteArray *bytes, uint64_t value)
{
	g_byte_array_append(bytes, &(uint8_t){(uint8_t)value}, 1);
}

static uint64_t number_of(FrameProgram *program, unsigned reg)
{
	if (reg == return_address_register(program->machine))
		return program->entry->return_column;
	for (unsigned number = 0; reg != NO_REGISTER && number < DWARF_REGISTERS; number++)
		if (program->machine->register_of_dwarf(number) == reg)
			return number;
	program->has_failed = true;
	return 0;
}

static int64_t scaled(FrameProgram *program, int32_t offset)
{
	int64_t factor = (int64_t)program->entry->data_factor;
	program->has_failed |= !factor || offset % factor;
	return factor ? offset / factor : 0;
}

static void put_advance(FrameProgram *program, uint64_t distance)
{
	uint64_t factor = program->entry->code_factor, steps = factor ? distance / factor : 0;
	program->has_failed |= steps * factor != distance || steps > UINT32_MAX;
	if (steps >= DW_CFA_advance_loc) {
		unsigned width = steps > UINT16_MAX ? 2 : steps > UINT8_MAX;
		put_byte(program->bytes, DW_CFA_advance_loc1 + width);
		g_byte_array_append(program->bytes, (const uint8_t *)&steps, 1U << width);
	} else if (steps) {
		put_byte(program->bytes, DW_CFA_advance_loc + steps);
	}
}

static void put_cfa(FrameProgram *program, Rule rule)
{
	Rule old = program->row.cfa;
	bool keeps_register = old.kind == RULE_REGISTER && old.reg == rule.reg;
	program->has_failed |= rule.kind != RULE_REGISTER || rule.number < 0;
	put_byte(program->bytes, keeps_register ? DW_CFA_def_cfa_offset : DW_CFA_def_cfa);
	if (!keeps_register)
		put_uleb(program->bytes, number_of(program, rule.reg));
	put_uleb(program->bytes, (uint32_t)rule.number);
}

static void put_about(GByteArray *bytes, uint8_t operation, uint64_t number)
{
	put_byte(bytes, operation);
	put_uleb(bytes, number);
}

static void put_rule(FrameProgram *program, unsigned reg, Rule rule)
{
	GByteArray *bytes = program->bytes;
	uint64_t number = number_of(program, reg);
	int64_t offset = rule.kind == RULE_SAVED ? scaled(program, rule.number) : 0;
	/* libgcc takes DW_CFA_restore for "unchanged", whatever the CIE says. */
	bool restores = program->initial.registers[reg].kind == RULE_UNCHANGED;

	if (rule.kind == RULE_SAVED && offset >= 0 && number < DW_CFA_advance_loc) {
		put_about(bytes, (uint8_t)(DW_CFA_offset + number), (uint64_t)offset);
	} else if (rule.kind == RULE_SAVED) {
		put_about(bytes, DW_CFA_offset_extended_sf, number);
		put_sleb(bytes, offset);
	} else if (rule.kind == RULE_UNCHANGED && restores && number < DW_CFA_advance_loc) {
		put_byte(bytes, DW_CFA_restore + number);
	} else if (rule.kind == RULE_UNCHANGED) {
		put_about(bytes, restores ? DW_CFA_restore_extended : DW_CFA_same_value, number);
	} else if (rule.kind == RULE_REGISTER) {
		put_about(bytes, DW_CFA_register, number);
		put_uleb(bytes, number_of(program, rule.reg));
	} else {
		program->has_failed |= rule.kind != RULE_UNDEFINED;
		put_about(bytes, DW_CFA_undefined, number);
	}
}

FrameProgram frame_program_start(const FrameEntry *entry, const Machine *machine)
{
	FrameEntry common = *entry;
	common.program.end = common.program.at;
	g_autoptr(GArray) rows = g_array_new(FALSE, FALSE, sizeof(FrameRow));
	bool is_plain = frame_rules_read(&common, machine, rows) == RULES_READ && rows->len == 1;
	const FrameRow *row = &g_array_index(rows, FrameRow, 0);
	return (FrameProgram){entry, machine, *row, *row, g_byte_array_new(), !is_plain};
}

void frame_program_add(FrameProgram *program, uint64_t address, const FrameRow *row)
{
	FrameRow *last = &program->row;
	program->has_failed |= row->is_partial;
	if (frame_rows_agree(last, row) && last->arguments_size == row->arguments_size)
		return;

	put_advance(program, address - last->address);
	if (memcmp(&last->cfa, &row->cfa, sizeof(Rule)) != 0)
		put_cfa(program, row->cfa);
	for (unsigned reg = 0; reg < FRAME_REGISTERS; reg++)
		if (memcmp(&last->registers[reg], &row->registers[reg], sizeof(Rule)) != 0)
			put_rule(program, reg, row->registers[reg]);
	if (last->is_signed != row->is_signed)
		put_byte(program->bytes, DW_CFA_AARCH64_negate_ra_state);
	if (last->arguments_size != row->arguments_size)
		put_about(program->bytes, DW_CFA_GNU_args_size, row->arguments_size);
	*last = *row;
	last->address = address;
}

FrameEntry frame_program_blank_entry(const Machine *machine, Span code)
{
	static const uint8_t pushed[] = {DW_CFA_def_cfa, X86_STACK, WHOLE,
					 DW_CFA_offset + X86_RETURN, 1};
	static const uint8_t linked[][3] = {{DW_CFA_def_cfa, ARM_STACK, 0},
					    {DW_CFA_def_cfa, RISCV_STACK, 0}};
	bool pushes = machine->link_register == NO_REGISTER;
	const uint8_t *start = pushes ? pushed : linked[machine == &riscv_machine];
	Cursor initial = {start, .end = start + (pushes ? sizeof pushed : sizeof *linked)};
	return (FrameEntry){code.address,
			    code.size,
			    .address_encoding = DW_EH_PE_pcrel | DW_EH_PE_sdata4,
			    .code_factor = 1,
			    .data_factor = (uint64_t)-WHOLE,
			    .return_column = pushes ? X86_RETURN : machine->link_register,
			    .initial_program = initial};
}

guint frame_program_common(const FrameEntry *entry, GByteArray *bytes)
{
	static const uint8_t room[4];
	g_autofree char *letters =
		g_strconcat("z", entry->lsda ? "PL" : "", "R", entry->traits, NULL);
	put_byte(bytes, 1); /* The version. */
	g_byte_array_append(bytes, (const uint8_t *)letters, (guint)strlen(letters) + 1);
	put_uleb(bytes, entry->code_factor);
	put_sleb(bytes, (int64_t)entry->data_factor);
	put_byte(bytes, entry->return_column);
	put_uleb(bytes, entry->lsda ? 3 + sizeof room : 1);
	guint personality = bytes->len + 1;
	if (entry->lsda) {
		put_byte(bytes, entry->personality_encoding);
		g_byte_array_append(bytes, room, sizeof room);
		put_byte(bytes, entry->lsda_encoding);
	}
	put_byte(bytes, entry->address_encoding);
	g_byte_array_append(bytes, entry->initial_program.at,
			    (guint)(entry->initial_program.end - entry->initial_program.at));
	return personality;
}
