#include "analysis/dwarf/forms.h"

/* How a form's number is stored. From 1 to 8 it is that many bytes. */
enum { UNKNOWN, ULEB = 9, SLEB, OFFSET, ADDRESS, REFERENCE, ABSENT, SIXTEEN };

static const DwarfForm dwarf_forms[] = {
	[DW_FORM_addr] = {VALUE_CONSTANT, ADDRESS},
	[DW_FORM_data1] = {VALUE_CONSTANT, 1},
	[DW_FORM_data2] = {VALUE_CONSTANT, 2},
	[DW_FORM_data4] = {VALUE_CONSTANT, 4},
	[DW_FORM_data8] = {VALUE_CONSTANT, 8},
	[DW_FORM_sdata] = {VALUE_CONSTANT, SLEB},
	[DW_FORM_udata] = {VALUE_CONSTANT, ULEB},
	[DW_FORM_flag] = {VALUE_CONSTANT, 1},
	[DW_FORM_flag_present] = {VALUE_CONSTANT, ABSENT},
	[DW_FORM_implicit_const] = {VALUE_CONSTANT, ABSENT},
	[DW_FORM_ref_sig8] = {VALUE_CONSTANT, 8},
	[DW_FORM_ref_sup4] = {VALUE_CONSTANT, 4},
	[DW_FORM_ref_sup8] = {VALUE_CONSTANT, 8},
	[DW_FORM_strp_sup] = {VALUE_CONSTANT, OFFSET},
	[DW_FORM_data16] = {VALUE_BLOCK, SIXTEEN},
	[DW_FORM_block1] = {VALUE_BLOCK, 1},
	[DW_FORM_block2] = {VALUE_BLOCK, 2},
	[DW_FORM_block4] = {VALUE_BLOCK, 4},
	[DW_FORM_block] = {VALUE_BLOCK, ULEB},
	[DW_FORM_exprloc] = {VALUE_EXPRESSION, ULEB},
	[DW_FORM_string] = {VALUE_STRING, ABSENT},
	[DW_FORM_strp] = {VALUE_STRING_OFFSET, OFFSET},
	[DW_FORM_line_strp] = {VALUE_LINE_STRING_OFFSET, OFFSET},
	[DW_FORM_strx] = {VALUE_STRING_INDEX, ULEB},
	[DW_FORM_strx1] = {VALUE_STRING_INDEX, 1},
	[DW_FORM_strx2] = {VALUE_STRING_INDEX, 2},
	[DW_FORM_strx3] = {VALUE_STRING_INDEX, 3},
	[DW_FORM_strx4] = {VALUE_STRING_INDEX, 4},
	[DW_FORM_addrx] = {VALUE_ADDRESS_INDEX, ULEB},
	[DW_FORM_addrx1] = {VALUE_ADDRESS_INDEX, 1},
	[DW_FORM_addrx2] = {VALUE_ADDRESS_INDEX, 2},
	[DW_FORM_addrx3] = {VALUE_ADDRESS_INDEX, 3},
	[DW_FORM_addrx4] = {VALUE_ADDRESS_INDEX, 4},
	[DW_FORM_loclistx] = {VALUE_LIST_INDEX, ULEB},
	[DW_FORM_rnglistx] = {VALUE_LIST_INDEX, ULEB},
	[DW_FORM_sec_offset] = {VALUE_SECTION_OFFSET, OFFSET},
	[DW_FORM_ref1] = {VALUE_UNIT_REFERENCE, 1},
	[DW_FORM_ref2] = {VALUE_UNIT_REFERENCE, 2},
	[DW_FORM_ref4] = {VALUE_UNIT_REFERENCE, 4},
	[DW_FORM_ref8] = {VALUE_UNIT_REFERENCE, 8},
	[DW_FORM_ref_udata] = {VALUE_UNIT_REFERENCE, ULEB},
	[DW_FORM_ref_addr] = {VALUE_SECTION_REFERENCE, REFERENCE},
};

static DwarfForm vendor_form(uint64_t code)
{
	switch (code) {
	case DW_FORM_GNU_addr_index:
		return dwarf_forms[DW_FORM_addrx];
	case DW_FORM_GNU_str_index:
		return dwarf_forms[DW_FORM_strx];
	case DW_FORM_GNU_ref_alt:
	case DW_FORM_GNU_strp_alt:
		return dwarf_forms[DW_FORM_strp_sup];
	default:
		return (DwarfForm){VALUE_CONSTANT, UNKNOWN};
	}
}

static uint64_t read_number(DwarfCursor *cursor, unsigned storage, DwarfFormat format)
{
	if (G_LIKELY(storage != UNKNOWN && storage < ULEB))
		return dwarf_fixed(cursor, storage);
	switch (storage) {
	case ULEB:
		return dwarf_uleb(cursor);
	case SLEB:
		return dwarf_sleb(cursor);
	case OFFSET:
		return dwarf_fixed(cursor, format.offset_size);
	case ADDRESS:
		return dwarf_fixed(cursor, format.address_size);
	case REFERENCE:
		return dwarf_fixed(cursor, dwarf_reference_size(format));
	case SIXTEEN:
		return 16;
	case ABSENT:
		return 0;
	default:
		dwarf_fail(cursor);
		return 0;
	}
}

DwarfForm dwarf_plain_form(uint64_t form)
{
	DwarfForm found = dwarf_forms[form < G_N_ELEMENTS(dwarf_forms) ? form : 0];
	return found.storage < ULEB && found.class != VALUE_BLOCK ? found : (DwarfForm){0};
}

DwarfValue dwarf_read_value(DwarfCursor *cursor, uint64_t form, DwarfFormat format)
{
	if (form == DW_FORM_indirect)
		form = dwarf_uleb(cursor);
	DwarfForm found = form < G_N_ELEMENTS(dwarf_forms) ? dwarf_forms[form] : vendor_form(form);
	DwarfValue value = {found.class, read_number(cursor, found.storage, format), NULL};

	if (value.class == VALUE_STRING) {
		value.bytes = (const uint8_t *)dwarf_read_text(cursor);
	} else if (value.class == VALUE_BLOCK || value.class == VALUE_EXPRESSION) {
		DwarfCursor block = dwarf_take(cursor, value.number);
		value.bytes = block.at;
		value.number = dwarf_left(&block);
	}
	return value;
}
