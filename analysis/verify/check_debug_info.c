/* Debug info that could be read still can, and says what it said. */
#include "analysis/prove/mapping.h"
#include "analysis/verify/debug_comparison.h"
#include "support/threads.h"

static void report_unreadable(Comparison *comparison, unsigned left, unsigned all, const char *why)
{
	comparison_report(comparison, DEFECT_DEBUG_INFO, LEVEL_ERROR,
			  "the output's debug info is unreadable: %u of %u units are left (%s)",
			  left, all, why);
}

static DwarfSections *open_sections(const Comparison *comparison, Side side, GError **error)
{
	const VerifyRequest *request = comparison->request;
	comparison_reads(comparison, side);
	DwarfSections *sections =
		dwarf_sections_open(side == SIDE_INPUT ? request->input : request->output, error);
	if (!sections)
		g_prefix_error(error, "cannot read the %s's debug info to verify it: ",
			       side == SIDE_INPUT ? "input" : "output");
	return sections;
}

static guint count_unnamed(const DwarfAudit *audit)
{
	guint count = 0;
	for (guint i = 0; i < audit->digests->len; i++)
		count += !*g_array_index(audit->digests, UnitDigest, i).unit->name;
	return count;
}

/* Why less can be read of the output than of the input, or NULL. */
static char *loss_of(const DwarfAudit *before, const DwarfAudit *after)
{
	const Flaw *flaw = &after->flaws[FLAW_UNIT];
	if (flaw->count > before->flaws[FLAW_UNIT].count) {
		bool in_entries = flaw->value == DWARF_NO_OFFSET;
		return g_strdup_printf("the %s at 0x%" G_GINT64_MODIFIER "x is damaged",
				       in_entries ? "entry" : "line table",
				       in_entries ? flaw->entry : flaw->value);
	}
	if (after->digests->len < before->digests->len)
		return g_strdup("units are missing");
	guint unnamed = count_unnamed(after);
	return unnamed > count_unnamed(before)
		       ? g_strdup_printf("%u have lost their names", unnamed)
		       : NULL;
}

/* A mend that left the code alone has left its map right. */
static GArray *pieces_of(const Comparison *comparison)
{
	const VerifyRequest *request = comparison->request;
	const Proof *proofs = comparison_covers(comparison, PART_CODE)
				      ? comparison_await_proofs(comparison)
				      : NULL;
	if (!proofs)
		return mapping_find(comparison->pairing, request->saved_map, request->threads);
	GArray *pieces = mapping_gather(comparison->pairing, proofs);
	if (request->saved_map)
		mapping_save(pieces, request->saved_map);
	return pieces;
}

static gpointer map_of(gpointer data)
{
	const Comparison *comparison = data;
	return mapping_is_possible(comparison->pairing)
		       ? address_map_new(comparison->pairing, pieces_of(comparison))
		       : NULL;
}

static gpointer audit(gpointer sections)
{
	return dwarf_audit(sections);
}

static void compare_file_tables(const DebugComparison *debug)
{
	if (dwarf_lists_main_file_twice(debug->audits[SIDE_INPUT]->units) &&
	    !dwarf_lists_main_file_twice(debug->audits[SIDE_OUTPUT]->units))
		comparison_report(debug->comparison, DEFECT_GCC_DWARF5_FILE_TABLES, LEVEL_WARNING,
				  "the line tables have lost a file and are not renumbered");
}

/* Where there are proofs, the lines go by those, and need not wait for the map. */
static void compare_places(DebugComparison debug, Future *mapping)
{
	DebugComparison by_proofs = debug;
	bool has_proofs = comparison_covers(debug.comparison, PART_CODE);
	Future tallying = has_proofs ? future_start(tally_source_lines, &by_proofs) : (Future){0};
	debug.map = future_wait(mapping);
	if (!has_proofs)
		tallying = future_start(tally_source_lines, &debug);
	if (debug.map)
		compare_debug_addresses(&debug);
	report_source_lines(&debug, future_wait(&tallying));
	compare_for_dwz(&debug);
}

/* One defect is enough to call for the mend; the checks after it tell what is left. */
static bool is_brief(const VerifyRequest *request)
{
	return request->saved_map && !request->earlier && !request->lists_all;
}

static void compare_readable(DebugComparison debug, Future *mapping)
{
	Comparison *comparison = debug.comparison;
	compare_debug_entries(&debug);
	if (!comparison->pairing) {
		compare_file_tables(&debug);
	} else if (!is_brief(comparison->request)) {
		compare_places(debug, mapping);
	} else if (!comparison->verification->defects->len ||
		   !mapping_is_possible(comparison->pairing)) {
		*mapping = future_start(map_of, comparison);
		compare_places(debug, mapping);
	}
}

static bool compare_audits(Comparison *comparison, GError **error)
{
	g_autoptr(DwarfSections) input = open_sections(comparison, SIDE_INPUT, error);
	if (!input || !dwarf_left(&input->of[DEBUG_INFO]))
		return input != NULL;
	g_autoptr(DwarfSections) output = open_sections(comparison, SIDE_OUTPUT, error);
	if (!output)
		return false;
	Future mapping = {0}, auditing = future_start(audit, input);
	if (!is_brief(comparison->request))
		mapping = future_start(map_of, comparison);
	g_autoptr(DwarfAudit) after = dwarf_audit(output);
	const DwarfAudit *before = comparison->input_debug->audit = future_wait(&auditing);
	comparison->input_debug->sections = g_steal_pointer(&input);

	g_autofree char *loss = before->digests->len ? loss_of(before, after) : NULL;
	if (loss)
		report_unreadable(comparison, after->digests->len, before->digests->len, loss);
	else if (before->digests->len)
		compare_readable((DebugComparison){comparison, {before, after}, NULL}, &mapping);

	g_autoptr(AddressMap) map = future_wait(&mapping);
	/* The mend needs the saved pieces. */
	if (!map && comparison->verification->defects->len &&
	    mapping_is_possible(comparison->pairing))
		g_array_unref(pieces_of(comparison));
	return true;
}

bool comparison_checks_debug_info(const Comparison *comparison)
{
	const VerifyRequest *request = comparison->request;
	return request->stands_alone ? elf_section_named(comparison->output, ".debug_info") != NULL
				     : request->updates_debug_info;
}

bool check_debug_info(Comparison *comparison, GError **error)
{
	if (!comparison_checks_debug_info(comparison))
		return true;
	if (elf_section_named(comparison->output, ".zdebug_info")) {
		comparison_report(
			comparison, DEFECT_DEBUG_INFO, LEVEL_ERROR,
			"the output's debug info is stale: BOLT copied .zdebug_info unread");
		return true;
	}

	return compare_audits(comparison, error);
}
