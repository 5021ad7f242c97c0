#include "analysis/verify/debug_comparison.h"

static const struct {
	DefectKind kind;
	const char *subject, *value;
} wordings[FLAW_KIND_COUNT] = {
	[FLAW_REFERENCE] = {DEFECT_DEBUG_REFERENCES, "references that name no entry", "offset"},
	[FLAW_OPERAND] = {DEFECT_DEBUG_OPERANDS,
			  "operands of location expressions that name no entry", "offset"},
	[FLAW_STRING] = {DEFECT_DEBUG_STRINGS, "attributes that name no string", "offset or index"},
	[FLAW_STRING_TABLE] = {DEFECT_DEBUG_STRING_TABLE,
			       "strings that their header in .debug_str_offsets leaves out",
			       "index"},
	[FLAW_ADDRESS] = {DEFECT_DEBUG_ADDRESSES, "indexes that lie outside .debug_addr", "index"},
	[FLAW_EXPRESSION] = {DEFECT_DEBUG_EXPRESSIONS, "location expressions that cannot be read",
			     "operation"},
	[FLAW_LIST] = {DEFECT_DEBUG_LISTS, "lists of locations or ranges that cannot be read",
		       "offset or index"},
};

static const UnitDigest *digest_at(const DwarfAudit *audit, guint index)
{
	return &g_array_index(audit->digests, UnitDigest, index);
}

static guint hash_name(gconstpointer name)
{
	return dwarf_text_hash(name);
}

static gboolean names_are_equal(gconstpointer a, gconstpointer b)
{
	enum { LONGEST_PATH = 4096 };
	return strncmp(a, b, LONGEST_PATH) == 0;
}

/* BOLT moves the units that refer to one another to the front, so the order is no guide. A name
 * that several units have pairs none of them, unless every unit has kept its place. */
GArray *pair_units(const DebugComparison *debug)
{
	const DwarfAudit *input = debug->audits[SIDE_INPUT], *output = debug->audits[SIDE_OUTPUT];
	g_autoptr(GHashTable) by_name = g_hash_table_new(hash_name, names_are_equal);
	bool keeps_order = input->digests->len == output->digests->len;
	for (guint i = 0; i < output->digests->len; i++) {
		const UnitDigest *after = digest_at(output, i);
		char *name = (char *)after->unit->name;
		g_hash_table_insert(by_name, name,
				    g_hash_table_contains(by_name, name) ? NULL : (gpointer)after);
		keeps_order = keeps_order && names_are_equal(digest_at(input, i)->unit->name, name);
	}

	GArray *pairs = g_array_new(FALSE, FALSE, sizeof(UnitPair));
	for (guint i = 0; i < input->digests->len; i++) {
		const UnitDigest *before = digest_at(input, i);
		const UnitDigest *after = g_hash_table_lookup(by_name, before->unit->name);
		if (!after && keeps_order && digest_at(output, i)->names == before->names)
			after = digest_at(output, i);
		if (after)
			g_array_append_val(pairs, ((UnitPair){{before, after}}));
	}
	return pairs;
}

/* A stale offset may well lead to a string, only to another one. */
static void compare_names(const DebugComparison *debug)
{
	const DwarfAudit *input = debug->audits[SIDE_INPUT], *output = debug->audits[SIDE_OUTPUT];
	g_autoptr(GHashTable) kept = g_hash_table_new(g_int64_hash, g_int64_equal);
	for (guint i = 0; i < output->digests->len; i++)
		g_hash_table_add(kept, (gpointer)&digest_at(output, i)->names);

	const char *first = NULL;
	unsigned count = 0;
	for (guint i = 0; i < input->digests->len; i++)
		if (!g_hash_table_contains(kept, &digest_at(input, i)->names) && !count++)
			first = digest_at(input, i)->unit->name;
	if (count)
		comparison_report(debug->comparison, DEFECT_DEBUG_STRINGS, LEVEL_WARNING,
				  "entries have other names in %u of %u units, first in %.255s",
				  count, input->digests->len, first);
}

static void compare_constants(const DebugComparison *debug)
{
	g_autoptr(GArray) pairs = pair_units(debug);
	const char *first = NULL;
	unsigned count = 0;
	bool are_all_lost = true;
	for (guint i = 0; i < pairs->len; i++) {
		const UnitDigest *const *digests = g_array_index(pairs, UnitPair, i).digests;
		are_all_lost &= !digests[SIDE_OUTPUT]->constants;
		if (digests[SIDE_INPUT]->constants != digests[SIDE_OUTPUT]->constants && !count++)
			first = digests[SIDE_INPUT]->unit->name;
	}
	if (count)
		comparison_report(
			debug->comparison,
			are_all_lost ? DEFECT_DEBUG_CONSTANTS : DEFECT_DEBUG_CONSTANTS_LEFT,
			LEVEL_WARNING,
			"the debug info has 0 for %s constants (files, sizes, offsets) that "
			"abbreviations held, in %u of %u units, first in %.255s",
			are_all_lost ? "the" : "some", count, pairs->len, first);
}

void compare_debug_entries(const DebugComparison *debug)
{
	const Flaw *before = debug->audits[SIDE_INPUT]->flaws;
	const Flaw *after = debug->audits[SIDE_OUTPUT]->flaws;
	/* BOLT copies a list for each piece of a split function, so an inherited flaw multiplies.
	 */
	for (FlawKind kind = FLAW_REFERENCE; kind < FLAW_KIND_COUNT; kind++)
		if (after[kind].count && !before[kind].count)
			comparison_report(
				debug->comparison, wordings[kind].kind, LEVEL_WARNING,
				"the debug info has %s: %u, first in the entry at "
				"0x%" G_GINT64_MODIFIER "x (%s 0x%" G_GINT64_MODIFIER "x)",
				wordings[kind].subject, after[kind].count, after[kind].entry,
				wordings[kind].value, after[kind].value);
	if (!before[FLAW_STRING].count && !after[FLAW_STRING].count)
		compare_names(debug);
	compare_constants(debug);
}
