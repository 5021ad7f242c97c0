#include "facts/facts_json.h"

#include <string.h>

enum { HOTTEST_LISTED = 10 };

/* BOLT's segment starts at the next huge page, and its code at the one after that. */
static json_t *growth_json(const Inputs *inputs)
{
	enum { HUGE_PAGE = 2 << 20 };
	uint64_t size = inputs->elf->loaded_size, padding = 2 * HUGE_PAGE - size % HUGE_PAGE;
	if (!inputs->elf->relocations || padding <= size ||
	    arguments_enable(inputs->command->arguments, "no-huge-pages"))
		return json_null();
	return json_sprintf(
		"the stripped output will more than double: BOLT pads %" G_GUINT64_FORMAT
		" KB with megabytes, to align code to huge pages. -no-huge-pages avoids that",
		size / 1000);
}

static json_t *elf_json(const Inputs *inputs)
{
	const ElfFacts *elf = inputs->elf;
	if (!elf)
		return json_null();
	return json_pack("{ss ss sb sb sb si sb so so so so}", "machine", elf->machine_name, "type",
			 elf->type, "relocations", elf->relocations, "relr", elf->relr, "symbols",
			 elf->symbols, "functions", (int)inputs->ranked->len, "processed_by_bolt",
			 elf->processed_by_bolt, "compilers", json_strings(elf->compilers),
			 "compression", json_text(elf->compression), "compressed_sections",
			 json_strings(elf->compressed_sections), "growth", growth_json(inputs));
}

static json_t *dwarf_json(const Inputs *inputs)
{
	const DwarfFacts *dwarf = inputs->dwarf;
	if (!dwarf)
		return json_null();
	json_t *versions = json_object();
	for (int version = 0; version <= DWARF_NEWEST_VERSION; version++)
		if (dwarf->units_by_version[version])
			json_object_set_new(versions, (char[]){(char)('0' + version), '\0'},
					    json_integer(dwarf->units_by_version[version]));
	return json_pack("{si so so si si si si si si so}", "units", dwarf->units,
			 "units_by_version", versions, "dwarf5_sections",
			 json_strings(inputs->elf->dwarf5_sections), "dwarf64_units",
			 dwarf->dwarf64_units, "split_units", dwarf->split_units, "type_units",
			 dwarf->type_units, "file_tables", dwarf->file_tables, "file_entries",
			 dwarf->file_entries, "duplicate_file_tables", dwarf->duplicate_file_tables,
			 "problem", json_text(dwarf->problem));
}

static int compare_heat(gconstpointer left, gconstpointer right)
{
	const ProfileFunction *a = left, *b = right;
	if (a->samples != b->samples)
		return a->samples < b->samples ? 1 : -1;
	return strcmp(a->name, b->name);
}

static json_t *hottest_json(const Profile *profile)
{
	g_autoptr(GSList) hottest = NULL;
	GHashTableIter each;
	gpointer function;
	g_hash_table_iter_init(&each, profile->functions);
	while (g_hash_table_iter_next(&each, NULL, &function)) {
		hottest = g_slist_insert_sorted(hottest, function, compare_heat);
		hottest = g_slist_delete_link(hottest, g_slist_nth(hottest, HOTTEST_LISTED));
	}
	json_t *list = json_array();
	for (const GSList *link = hottest; link; link = link->next) {
		const ProfileFunction *hot = link->data;
		json_array_append_new(list, json_pack("{so so}", "name", json_text(hot->name),
						      "samples", json_count(hot->samples)));
	}
	return list;
}

static json_t *blemishes_json(const ProfileBlemishes *blemishes)
{
	json_t *list = json_array();
	for (guint i = 0; i < blemishes->first->len; i++) {
		const ProfileBlemish *blemish = &g_array_index(blemishes->first, ProfileBlemish, i);
		json_array_append_new(list, json_pack("{so so}", "line", json_count(blemish->line),
						      "reason", json_text(blemish->reason)));
	}
	return list;
}

static json_t *profile_json(const Inputs *inputs)
{
	const Profile *profile = inputs->profile;
	if (!profile)
		return json_null();
	if (profile->format == PROFILE_PERF)
		return json_pack("{ss}", "format", "perf.data");
	if (profile->format == PROFILE_TRACES)
		return json_pack("{ss}", "format", "pre-aggregated");
	return json_pack("{ss sb sb so si so so so so so so}", "format",
			 profile->format == PROFILE_YAML ? "yaml" : "fdata", "lbr", profile->lbr,
			 "from_bolted_binary", profile->from_bolted_binary, "records",
			 json_count(profile->records), "functions",
			 (int)g_hash_table_size(profile->functions), "torn_count",
			 json_count(profile->torn.count), "torn_lines",
			 blemishes_json(&profile->torn), "untidy_count",
			 json_count(profile->untidy.count), "untidy_lines",
			 blemishes_json(&profile->untidy), "hottest", hottest_json(profile),
			 "matching_share", json_measure(inputs->matching_share));
}

json_t *facts_json(const Inputs *inputs)
{
	return json_pack("{so so so}", "elf", elf_json(inputs), "dwarf", dwarf_json(inputs),
			 "profile", profile_json(inputs));
}
