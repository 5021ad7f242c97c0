#include "analysis/debug/translation.h"

#include "analysis/dwarf/put.h"

void new_sections_init(NewSections *sections, const DwarfSections *old)
{
	*sections = (NewSections){.old = old};
}

void new_sections_clear(NewSections *sections)
{
	for (DebugSection i = 0; i < DEBUG_SECTION_COUNT; i++)
		g_clear_pointer(&sections->of[i], g_byte_array_unref);
	g_clear_pointer(&sections->abbreviations, g_hash_table_unref);
}

GByteArray *new_section(NewSections *sections, DebugSection section)
{
	if (!sections->of[section])
		sections->of[section] =
			g_byte_array_sized_new((guint)dwarf_left(&sections->old->of[section]));
	return sections->of[section];
}

GByteArray *new_section_from_old(NewSections *sections, DebugSection section)
{
	if (!sections->of[section])
		put_cursor(new_section(sections, section), sections->old->of[section]);
	return sections->of[section];
}

uint8_t *new_place(NewSections *sections, DebugSection section, const uint8_t *old)
{
	return new_section_from_old(sections, section)->data +
	       (old - sections->old->of[section].at);
}

bool store_uleb(uint8_t *place, size_t size, uint64_t number)
{
	enum { LONGEST = 9 };
	if (!size || size > LONGEST || number >> 7 * size)
		return false;
	for (size_t i = 0; i < size; i++, number >>= 7)
		place[i] = (number & 0x7f) | (i + 1 < size ? 0x80 : 0);
	return true;
}

bool store_number(uint8_t *place, const StoredValue *old, uint64_t number)
{
	size_t size = (size_t)(old->end - old->start);
	uint32_t form = old->attribute->form;
	if (form == DW_FORM_udata || form == DW_FORM_addrx || form == DW_FORM_GNU_addr_index)
		return store_uleb(place, size, number);
	if (form == DW_FORM_indirect || form == DW_FORM_sdata || size > sizeof number ||
	    (size < sizeof number && number >> 8 * size))
		return false;
	memcpy(place, &number, size);
	return true;
}
