/* The part of an audit that reads location expressions, and lists of locations and of ranges. */
#include "analysis/dwarf/locations.h"

/*
 * The operands of operations and of list entries, a letter each:
 *   1 2 4 8  so many bytes             n  a LEB128 number
 *   a  an address                      x  an index into .debug_addr
 *   b  a block after its LEB128 size   c  a block after its size in one byte
 *   e  an expression after its size    r  an entry, by its offset in the section
 *   h w t  an entry, by its offset in the unit in 2 bytes, 4 bytes or LEB128 (where 0 is none)
 */
static const char *const operations[256] = {
	[DW_OP_addr] = "a",
	[DW_OP_deref] = "",
	[DW_OP_const1u... DW_OP_const1s] = "1",
	[DW_OP_const2u... DW_OP_const2s] = "2",
	[DW_OP_const4u... DW_OP_const4s] = "4",
	[DW_OP_const8u... DW_OP_const8s] = "8",
	[DW_OP_constu... DW_OP_consts] = "n",
	[DW_OP_dup... DW_OP_over] = "",
	[DW_OP_pick] = "1",
	[DW_OP_swap... DW_OP_plus] = "",
	[DW_OP_plus_uconst] = "n",
	[DW_OP_shl... DW_OP_xor] = "",
	[DW_OP_bra] = "2",
	[DW_OP_eq... DW_OP_ne] = "",
	[DW_OP_skip] = "2",
	[DW_OP_lit0... DW_OP_reg31] = "",
	[DW_OP_breg0... DW_OP_fbreg] = "n",
	[DW_OP_bregx] = "nn",
	[DW_OP_piece] = "n",
	[DW_OP_deref_size... DW_OP_xderef_size] = "1",
	[DW_OP_nop... DW_OP_push_object_address] = "",
	[DW_OP_call2] = "h",
	[DW_OP_call4] = "w",
	[DW_OP_call_ref] = "r",
	[DW_OP_form_tls_address... DW_OP_call_frame_cfa] = "",
	[DW_OP_bit_piece] = "nn",
	[DW_OP_implicit_value] = "b",
	[DW_OP_stack_value] = "",
	[DW_OP_implicit_pointer] = "rn",
	[DW_OP_addrx... DW_OP_constx] = "x",
	[DW_OP_entry_value] = "n", /* Its expression follows, and is read as part of this one. */
	[DW_OP_const_type] = "tc",
	[DW_OP_regval_type] = "nt",
	[DW_OP_deref_type... DW_OP_xderef_type] = "1t",
	[DW_OP_convert... DW_OP_reinterpret] = "t",
	[DW_OP_GNU_push_tls_address] = "",
	[DW_OP_GNU_uninit] = "",
	[DW_OP_GNU_implicit_pointer] = "rn",
	[DW_OP_GNU_entry_value] = "n",
	[DW_OP_GNU_const_type] = "tc",
	[DW_OP_GNU_regval_type] = "nt",
	[DW_OP_GNU_deref_type] = "1t",
	[DW_OP_GNU_convert] = "t",
	[DW_OP_GNU_reinterpret] = "t",
	[DW_OP_GNU_parameter_ref] = "w",
	[DW_OP_GNU_addr_index... DW_OP_GNU_const_index] = "x",
	[DW_OP_GNU_variable_value] = "r",
};

enum { LIST_ENTRY_KINDS = 10, GNU_VIEW_PAIR = 9 };

static const char *const location_entries[LIST_ENTRY_KINDS] = {
	[DW_LLE_base_addressx] = "x",	 [DW_LLE_startx_endx] = "xxe",
	[DW_LLE_startx_length] = "xne",	 [DW_LLE_offset_pair] = "nne",
	[DW_LLE_default_location] = "e", [DW_LLE_base_address] = "a",
	[DW_LLE_start_end] = "aae",	 [DW_LLE_start_length] = "ane",
	[GNU_VIEW_PAIR] = "nn",
};

static const char *const range_entries[LIST_ENTRY_KINDS] = {
	[DW_RLE_base_addressx] = "x", [DW_RLE_startx_endx] = "xx", [DW_RLE_startx_length] = "xn",
	[DW_RLE_offset_pair] = "nn",  [DW_RLE_base_address] = "a", [DW_RLE_start_end] = "aa",
	[DW_RLE_start_length] = "an",
};

/* Returns its value, if it is a number. */
static inline uint64_t read_operand(DwarfCursor *cursor, DwarfFormat format, char letter)
{
	switch (letter) {
	case 'n':
	case 'x':
	case 't':
		return dwarf_uleb(cursor);
	case 'a':
		return dwarf_fixed(cursor, format.address_size);
	case 'b':
	case 'c':
		dwarf_take(cursor, letter == 'b' ? dwarf_uleb(cursor) : dwarf_fixed(cursor, 1));
		return 0;
	case 'r':
		return dwarf_fixed(cursor, dwarf_reference_size(format));
	case 'h':
	case 'w':
		return dwarf_fixed(cursor, letter == 'h' ? 2 : 4);
	default:
		return dwarf_fixed(cursor, (unsigned)(letter - '0'));
	}
}

void dwarf_visit_addresses(DwarfCursor expression, DwarfFormat format,
			   void (*visit)(const uint8_t *operand, void *data), void *data)
{
	for (const char *letters;
	     dwarf_left(&expression) && (letters = operations[*expression.at++]);)
		for (; *letters; letters++) {
			const uint8_t *operand = expression.at;
			read_operand(&expression, format, *letters);
			if (*letters == 'a' && format.address_size == sizeof(uint64_t) &&
			    !expression.has_failed)
				visit(operand, data);
		}
}

bool dwarf_expression_names_entry(DwarfCursor expression, DwarfFormat format)
{
	while (dwarf_left(&expression)) {
		const char *letters = operations[*expression.at++];
		if (!letters || strpbrk(letters, "rhwt"))
			return true;
		for (; *letters; letters++)
			read_operand(&expression, format, *letters);
	}
	return false;
}

static void walk_operand(DwarfWalk *walk, DwarfCursor *cursor, char letter)
{
	uint64_t number = read_operand(cursor, walk->unit->format, letter);
	if (letter == 'x')
		walk_address_index(walk, number);
	else if (letter == 'r')
		walk_note_reference(walk, FLAW_OPERAND, VALUE_SECTION_REFERENCE, number);
	else if (letter == 'h' || letter == 'w' || (letter == 't' && number))
		walk_note_reference(walk, FLAW_OPERAND, VALUE_UNIT_REFERENCE, number);
}

void walk_expression(DwarfWalk *walk, DwarfCursor expression)
{
	while (dwarf_left(&expression)) {
		uint8_t code = *expression.at++;
		const char *letters = operations[code];
		for (; letters && *letters; letters++)
			walk_operand(walk, &expression, *letters);
		if (!letters || expression.has_failed) {
			walk_note_flaw(walk, FLAW_EXPRESSION, code);
			return;
		}
	}
}

static bool walk_new_list(DwarfWalk *walk, DwarfCursor *list, const char *const entries[])
{
	for (uint64_t kind; (kind = dwarf_fixed(list, 1));) {
		const char *letters = kind < LIST_ENTRY_KINDS ? entries[kind] : NULL;
		if (!letters)
			return false;
		for (; *letters; letters++)
			if (*letters == 'e')
				walk_expression(walk, dwarf_take(list, dwarf_uleb(list)));
			else
				walk_operand(walk, list, *letters);
	}
	return !list->has_failed;
}

static bool walk_old_list(DwarfWalk *walk, DwarfCursor *list, bool has_expressions)
{
	unsigned size = walk->unit->format.address_size;
	uint64_t selects_base = size == 8 ? UINT64_MAX : UINT32_MAX;
	for (;;) {
		uint64_t start = dwarf_fixed(list, size), end = dwarf_fixed(list, size);
		if (!start && !end)
			return !list->has_failed;
		if (has_expressions && start != selects_base)
			walk_expression(walk, dwarf_take(list, dwarf_fixed(list, 2)));
	}
}

/* The number of offsets is the last field before the base. */
static uint64_t offset_of_list(const DwarfUnit *unit, DwarfCursor section, uint64_t base,
			       uint64_t index)
{
	DwarfCursor table = dwarf_from(section, base - 4);
	if (index >= dwarf_fixed(&table, 4))
		return DWARF_NO_OFFSET;
	dwarf_take(&table, index * unit->format.offset_size);
	uint64_t offset = dwarf_fixed(&table, unit->format.offset_size);
	return table.has_failed ? DWARF_NO_OFFSET : base + offset;
}

static void walk_list_in(DwarfWalk *walk, DebugSection section, uint64_t base, ValueClass class,
			 uint64_t number)
{
	DwarfCursor whole = walk->sections->of[section];
	uint64_t offset = class == VALUE_LIST_INDEX
				  ? offset_of_list(walk->unit, whole, base, number)
				  : number;
	bool is_there = offset < dwarf_left(&whole);
	if (is_there && bit_is_set(walk->seen_lists[section], offset))
		return;
	if (!is_there || !walk->allowances[section]) {
		walk_note_flaw(walk, FLAW_LIST, number);
		return;
	}

	bit_set(walk->seen_lists[section], offset);
	DwarfCursor list = dwarf_from(whole, offset);
	bool is_readable = section == DEBUG_LOCLISTS ? walk_new_list(walk, &list, location_entries)
			   : section == DEBUG_RNGLISTS
				   ? walk_new_list(walk, &list, range_entries)
				   : walk_old_list(walk, &list, section == DEBUG_LOC);
	dwarf_spend(&walk->allowances[section], (uint64_t)(list.at - whole.at) - offset);
	if (!is_readable)
		walk_note_flaw(walk, FLAW_LIST, number);
}

void walk_location_list(DwarfWalk *walk, ValueClass class, uint64_t number)
{
	const DwarfUnit *unit = walk->unit;
	walk_list_in(walk, unit->format.version >= 5 ? DEBUG_LOCLISTS : DEBUG_LOC,
		     unit->location_base, class, number);
}

void walk_range_list(DwarfWalk *walk, ValueClass class, uint64_t number)
{
	const DwarfUnit *unit = walk->unit;
	walk_list_in(walk, unit->format.version >= 5 ? DEBUG_RNGLISTS : DEBUG_RANGES,
		     unit->range_base, class, number);
}
