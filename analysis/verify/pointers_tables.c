/* Tables that describe code by its addresses, and that BOLT does not rewrite. */
#include <string.h>

#include "analysis/elf/facts.h"
#include "analysis/verify/pointers.h"

typedef struct {
	const char *section;
	Level level;	 /* A warning if only tracers and profilers read it... */
	bool is_patched; /* ...unless they write to the places, and other code is there by now. */
} KnownTable;

/* These also hold sizes and offsets, so it is not enough that BOLT updates their pointers. */
static const KnownTable *known_table(const Region *region)
{
	static const KnownTable tables[] = {
		{".llvm_stackmaps", LEVEL_ERROR, false},
		{".llvm_faultmaps", LEVEL_ERROR, false},
		{"__ex_table", LEVEL_ERROR, false},
		{"__jump_table", LEVEL_ERROR, false},
		{"__bug_table", LEVEL_ERROR, false},
		{".altinstructions", LEVEL_ERROR, false},
		{".static_call_sites", LEVEL_ERROR, false},
		{"__rseq_cs", LEVEL_ERROR, false},
		{".orc_unwind_ip", LEVEL_WARNING, false},
		{".sframe", LEVEL_WARNING, false},
		{"xray_instr_map", LEVEL_WARNING, true},
		{"__mcount_loc", LEVEL_WARNING, true},
		{"__patchable_function_entries", LEVEL_WARNING, true},
	};
	for (size_t i = 0; i < G_N_ELEMENTS(tables); i++)
		if (g_str_equal(region->section->name, tables[i].section))
			return &tables[i];
	return NULL;
}

/* Where compilers put jump tables and labels. Elsewhere, a label is for some runtime to read. */
bool pointers_is_ordinary_data(const Region *region)
{
	const char *name = region->section->name;
	return strstr(name, "rodata") || strstr(name, "data.rel") ||
	       g_str_has_prefix(name, ".data") || region_is_got(region) ||
	       region_is_exception_table(region);
}

bool pointers_is_foreign_table(const Region *region)
{
	return known_table(region) != NULL;
}

static void report_table(PointerCheck *check, const Region *region, Level level, uint64_t place,
			 uint64_t target)
{
	const FunctionPair *function = pairing_function_at(check->pairing, SIDE_INPUT, target);
	if (!function || !function->is_rewritten)
		return;
	const KnownTable *known = known_table(region);
	if (known && known->is_patched &&
	    (!function_has_moved(function) || !pairing_keeps_old_code(check->pairing, target)))
		level = LEVEL_ERROR;
	if (!pointers_admit(check, function, DEFECT_CODE_TABLE, level))
		return;
	g_autofree char *named = image_describe(check->input, target);
	comparison_report_at(
		check->comparison, (Spot){DEFECT_CODE_TABLE, level, {place, place}, function, {0}},
		"%s describes %s as it was before BOLT rewrote it", region->section->name, named);
}

/* Without relocations, any field that leads into code is taken for an address. */
static void guess_entries(PointerCheck *check, const Region *region, Level level)
{
	for (uint64_t at = 0; at + ADDRESS_FIELD <= region->size; at += ADDRESS_FIELD) {
		uint64_t place = region->address + at;
		uint64_t distance = field_value(region->bytes + at, ADDRESS_FIELD, true);
		report_table(check, region, level, place, place + distance);
		if (at + WHOLE <= region->size)
			report_table(check, region, level, place,
				     field_value(region->bytes + at, WHOLE, false));
	}
}

uint64_t pointers_new_target(const PointerCheck *check, const PointerSlot *slot)
{
	const DynamicRelocation *relocation = image_dynamic_relocation(check->output, slot->place);
	uint64_t target = 0;
	if (slot->kind == SLOT_RELOCATED)
		return relocation && dynamic_relocation_target(check->output, relocation, &target)
			       ? target
			       : 0;
	const uint8_t *before = image_bytes(check->input, slot->place, slot->size);
	const uint8_t *after = image_bytes(check->output, slot->place, slot->size);
	bool is_signed = slot->kind == SLOT_DISTANCE;
	return before && after ? slot->target + field_value(after, slot->size, is_signed) -
					 field_value(before, slot->size, is_signed)
			       : 0;
}

/* A label on a no-op is for a runtime that patches it, as with static keys. BOLT drops no-ops. */
static bool is_outdated_label(const PointerCheck *check, const PointerSlot *slot)
{
	if (pairing_entry(check->pairing, SIDE_INPUT, slot->target))
		return false;
	uint64_t target = pointers_new_target(check, slot);
	return target == slot->target || image_no_op_length(check->input, slot->target) >
						 image_no_op_length(check->output, target);
}

static void check_table(PointerCheck *check, const Region *region, const PointerSlot *slots,
			guint count)
{
	const KnownTable *known = known_table(region);
	for (const PointerSlot *slot = slots; slot < slots + count; slot++)
		if (known || is_outdated_label(check, slot))
			report_table(check, region, known ? known->level : LEVEL_ERROR, slot->place,
				     slot->target);
}

/* C that is linked into a Go program lies outside the range that Go's runtime describes. */
static void check_go(PointerCheck *check)
{
	uint64_t start = 0, end = UINT64_MAX;
	for (guint i = 0; i < check->input->symbols->len; i++) {
		const ElfSymbol *entry = image_symbol(check->input, i);
		if (g_str_equal(entry->name, "runtime.text"))
			start = entry->symbol.st_value;
		else if (g_str_equal(entry->name, "runtime.etext"))
			end = entry->symbol.st_value;
	}

	unsigned count = 0;
	for (guint i = 0; i < check->pairing->functions->len; i++) {
		const FunctionPair *function = pairing_function(check->pairing, i);
		uint64_t address = function->routines[SIDE_INPUT]->address;
		count += function->is_rewritten && address >= start && address < end;
	}
	if (count)
		comparison_report(
			check->comparison, DEFECT_GO_RUNTIME, LEVEL_ERROR,
			"Go is not supported: its runtime finds frames by address in "
			".gopclntab, which still describes %u rewritten function%s as before",
			count, count == 1 ? "" : "s");
}

void pointers_check_tables(PointerCheck *check)
{
	if (elf_has_go_runtime(check->input->file))
		check_go(check);

	const PointerSlot *slots = (const PointerSlot *)check->slots->data;
	guint next = 0;
	uint64_t reached = 0;
	for (guint i = 0; i < check->input->regions->len; i++) {
		const Region *region = &g_array_index(check->input->regions, Region, i);
		if (region->is_code || !region->bytes || region->address < reached ||
		    pointers_is_ordinary_data(region))
			continue;
		reached = region->address + region->size;
		while (next < check->slots->len && slots[next].place < region->address)
			next++;
		guint first = next;
		while (next < check->slots->len && slots[next].place < reached)
			next++;
		if (span_holding(check->kernel_tables, region->address))
			continue;
		if (next > first)
			check_table(check, region, slots + first, next - first);
		else if (known_table(region))
			guess_entries(check, region, known_table(region)->level);
	}
}
