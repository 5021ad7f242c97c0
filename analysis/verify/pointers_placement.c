/* Functions whose place means something to the program, so that a right copy elsewhere is wrong. */
#include <string.h>

#include "analysis/verify/pointers.h"

enum {
	MOST_BOUNDED = 256, /* Sections of code with a name of their own. */
	TYPE_HASH_SIZE = 4,
};

static void report(PointerCheck *check, const FunctionPair *function, DefectKind kind,
		   const char *message)
{
	Spot spot = {
		kind,
		LEVEL_ERROR,
		{function->routines[SIDE_INPUT]->address, function->routines[SIDE_OUTPUT]->address},
		function,
		{0}};
	if (pointers_admit(check, function, kind, LEVEL_ERROR))
		comparison_report_at(check->comparison, spot, "%s", message);
}

static uint64_t value_of(const Image *image, const char *prefix, const char *name)
{
	size_t length = strlen(prefix);
	for (guint i = 0; i < image->symbols->len; i++) {
		const ElfSymbol *entry = image_symbol(image, i);
		if (!strncmp(entry->name, prefix, length) &&
		    g_str_equal(entry->name + length, name))
			return entry->symbol.st_value;
	}
	return 0;
}

/* A linker defines a section's bounds only for a program that asks what lies between them. */
static void check_bounds(PointerCheck *check, const Region *region)
{
	const char *name = region->section->name;
	if (!value_of(check->input, "__start_", name) || !value_of(check->input, "__stop_", name))
		return;
	uint64_t start = value_of(check->output, "__start_", name),
		 stop = value_of(check->output, "__stop_", name);
	g_autofree char *message =
		g_strdup_printf("it no longer lies between __start_%s and __stop_%s", name, name);
	for (guint i = 0; i < check->pairing->functions->len; i++) {
		const FunctionPair *function = pairing_function(check->pairing, i);
		if (!function_has_moved(function) ||
		    function->routines[SIDE_INPUT]->address - region->address >= region->size)
			continue;
		uint64_t address = function->routines[SIDE_OUTPUT]->address;
		if (address < start || address >= stop)
			report(check, function, DEFECT_SECTION_BOUNDS, message);
	}
}

static const char *name_of(const PointerCheck *check, const FunctionPair *function)
{
	return image_symbol(check->input, function->routines[SIDE_INPUT]->symbol)->name;
}

static const uint8_t *bytes_before(const PointerCheck *check, const FunctionPair *function,
				   Side side)
{
	return image_bytes(check->pairing->images[side],
			   function->routines[side]->address - TYPE_HASH_SIZE, TYPE_HASH_SIZE);
}

/* Under -fsanitize=kcfi, __cfi_NAME ends in the hash that callers read before NAME's entry. */
static bool has_lost_type_hash(const PointerCheck *check, const FunctionPair *function)
{
	if (function == pairing_function(check->pairing, 0) ||
	    !pointers_notes(check, function)->has_new_address ||
	    !g_str_has_prefix(name_of(check, function - 1), "__cfi_"))
		return false;
	const uint8_t *before = bytes_before(check, function, SIDE_INPUT),
		      *after = bytes_before(check, function, SIDE_OUTPUT);
	return before && (!after || memcmp(before, after, TYPE_HASH_SIZE) != 0);
}

/* Under -fsanitize=cfi, NAME or NAME.cfi_jt is an entry of a table, and the body is NAME.cfi. */
static void check_control_flow_integrity(PointerCheck *check)
{
	const Pairing *pairing = check->pairing;
	g_autoptr(GHashTable) entries =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	for (guint i = 0; i < pairing->functions->len; i++) {
		const char *name = name_of(check, pairing_function(pairing, i));
		if (g_str_has_suffix(name, ".cfi"))
			g_hash_table_add(entries, g_strndup(name, strlen(name) - strlen(".cfi")));
	}
	for (guint i = 0; i < pairing->functions->len; i++) {
		const FunctionPair *function = pairing_function(pairing, i);
		if (!function_has_moved(function))
			continue;
		const char *name = name_of(check, function);
		if (g_str_has_suffix(name, ".cfi_jt") ||
		    (g_hash_table_size(entries) && g_hash_table_contains(entries, name)))
			report(check, function, DEFECT_CFI_LAYOUT,
			       "it has left the table of jumps in which indirect calls must land");
		else if (has_lost_type_hash(check, function))
			report(check, function, DEFECT_CFI_LAYOUT,
			       "the hash of its type, which indirect calls test, is no longer "
			       "before its entry");
	}
}

void pointers_check_placement(PointerCheck *check)
{
	guint bounded = 0;
	for (guint i = 0; i < check->input->regions->len; i++) {
		const Region *region = &g_array_index(check->input->regions, Region, i);
		if (region->is_code && region->section->name[0] != '.' && bounded++ < MOST_BOUNDED)
			check_bounds(check, region);
	}
	check_control_flow_integrity(check);
}
