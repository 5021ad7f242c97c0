/* For the Linux kernel, which it knows by its address, BOLT rewrites some tables, and may sort
 * them. */
#include "analysis/verify/pointers.h"
#include "support/hash.h"

static uint64_t bound_named(const Image *image, const char *prefix, const char *name)
{
	for (guint i = 0; i < image->symbols->len; i++) {
		const ElfSymbol *entry = image_symbol(image, i);
		if (g_str_has_prefix(entry->name, prefix) &&
		    g_str_equal(entry->name + strlen(prefix), name))
			return entry->symbol.st_value;
	}
	return 0;
}

/* Each is a section, or lies between two symbols. */
GArray *kernel_tables_read(const Image *image)
{
	static const char *const names[] = {"__ex_table",    "__jump_table",	   "__bug_table",
					    ".smp_locks",    ".static_call_sites", ".orc_unwind",
					    ".orc_unwind_ip"};
	GArray *tables = g_array_new(FALSE, FALSE, sizeof(KernelTable));
	for (size_t i = 0; image->start >> 63 && i < G_N_ELEMENTS(names); i++) {
		const ElfSection *section = elf_section_named(image->file, names[i]);
		const char *stem = names[i] + (names[i][0] == '.');
		uint64_t start =
			section ? section->header.sh_addr : bound_named(image, "__start_", stem);
		KernelTable table = {start,
				     section ? section->header.sh_size
					     : bound_named(image, "__stop_", stem) - start,
				     names[i]};
		if (start && table.size && image_bytes(image, table.address, table.size))
			g_array_append_val(tables, table);
	}
	g_array_sort(tables, compare_leading_addresses);
	return tables;
}

static uint64_t field_target(const Image *image, uint64_t place)
{
	const uint8_t *field = image_bytes(image, place, ADDRESS_FIELD);
	return field ? place + field_value(field, ADDRESS_FIELD, true) : 0;
}

/* BOLT spells a static key's no-op or jump anew. */
static uint64_t digest_at(const Image *image, uint64_t address)
{
	Instruction found;
	if (!image_decode(image, address, &found))
		return 0;
	if (found.kind == INSTRUCTION_NOTHING ||
	    (found.kind == INSTRUCTION_JUMP && !found.read_count))
		return 1;
	return hash_pair(hash_pair(found.kind, found.operation),
			 (uint64_t)instruction_reads(&found));
}

static gpointer key_of(const FunctionPair *function, const Image *image, uint64_t address)
{
	return GSIZE_TO_POINTER(
		hash_pair(function->routines[SIDE_INPUT]->address, digest_at(image, address)));
}

static bool is_unreached(const PointerCheck *check, const FunctionPair *function, uint64_t address)
{
	const Proof *proofs = comparison_await_proofs(check->comparison);
	const GArray *reached =
		proofs ? proofs[function - pairing_function(check->pairing, 0)].matches : NULL;
	Instruction found;
	if (!reached || !image_decode(check->input, address, &found) ||
	    found.kind != INSTRUCTION_TRAP)
		return false;
	for (guint i = 0; i < reached->len; i++)
		if (g_array_index(reached, Match, i).addresses[SIDE_INPUT] == address)
			return false;
	return true;
}

/* Each instruction that an entry named has an entry that names its like, in the same function. */
static void check_table(PointerCheck *check, const KernelTable *table)
{
	g_autoptr(GHashTable) counts = g_hash_table_new(NULL, NULL);
	uint64_t end = table->address + table->size;
	for (uint64_t at = table->address; at + ADDRESS_FIELD <= end; at += ADDRESS_FIELD) {
		uint64_t target = field_target(check->output, at);
		const FunctionPair *function =
			pairing_function_at(check->pairing, SIDE_OUTPUT, target);
		gpointer key = function ? key_of(function, check->output, target) : NULL;
		g_hash_table_insert(
			counts, key,
			GSIZE_TO_POINTER(GPOINTER_TO_SIZE(g_hash_table_lookup(counts, key)) + 1));
	}
	for (uint64_t at = table->address; at + ADDRESS_FIELD <= end; at += ADDRESS_FIELD) {
		uint64_t target = field_target(check->input, at);
		const FunctionPair *function =
			pairing_function_at(check->pairing, SIDE_INPUT, target);
		if (!function || (function->is_rewritten && is_unreached(check, function, target)))
			continue;
		gpointer key = key_of(function, check->input, target);
		gsize left = GPOINTER_TO_SIZE(g_hash_table_lookup(counts, key));
		g_hash_table_insert(counts, key, GSIZE_TO_POINTER(left ? left - 1 : 0));
		if (!left && pointers_admit(check, function, DEFECT_CODE_TABLE, LEVEL_ERROR))
			comparison_report_at(check->comparison,
					     (Spot){DEFECT_CODE_TABLE,
						    LEVEL_ERROR,
						    {target, 0},
						    .function = function},
					     "%s no longer describes one of its instructions",
					     table->name);
	}
}

void pointers_check_kernel_tables(PointerCheck *check)
{
	for (guint i = 0; i < check->kernel_tables->len; i++)
		if (!g_str_has_prefix(g_array_index(check->kernel_tables, KernelTable, i).name,
				      ".orc_"))
			check_table(check, &g_array_index(check->kernel_tables, KernelTable, i));
}
