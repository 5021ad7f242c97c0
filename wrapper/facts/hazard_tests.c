#include "facts/hazard_tests.h"

#include <string.h>

#include "analysis/elf/orphans.h"
#include "analysis/elf/relaxed.h"
#include "bolt/function_names.h"
#include "bolt/spelling.h"
#include "support/foreign_format.h"

#define MATCHING_SHARE_WANTED 0.9

static bool G_GNUC_PRINTF(2, 3) found(Finding *finding, const char *format, ...)
{
	va_list values;
	va_start(values, format);
	finding->detail = g_strdup_vprintf(format, values);
	va_end(values);
	return true;
}

static bool found_list(Finding *finding, const Strings *list)
{
	enum { SHOWN = 6 };
	finding->detail = strings_summary(list, SHOWN);
	return list->len > 0;
}

static bool optimizes(const Inputs *inputs)
{
	return inputs->elf && command_writes_binary(inputs->command);
}

bool input_is_unreadable(const Inputs *inputs, Finding *finding)
{
	const char *input = inputs->command->input;
	const char *format = inputs->elf_error ? file_foreign_format(input) : NULL;
	if (format)
		return found(finding, "%s is %s", input, format);
	if (inputs->elf_error && elf_is_elf(input))
		finding->level = LEVEL_WARNING; /* LLVM's reader may accept what libelf does not. */
	if (inputs->elf_error && !elf_is_mach_o(input))
		return found(finding, "%s: %s", input, inputs->elf_error->message);
	if (inputs->elf && g_str_equal(inputs->elf->machine_name, "other"))
		return found(finding, "%s is for a machine that BOLT does not support", input);
	return inputs->elf && g_str_equal(inputs->elf->type, "relocatable") &&
	       found(finding, "%s is an object file that is not linked yet", input);
}

bool input_is_processed(const Inputs *inputs, Finding *finding G_GNUC_UNUSED)
{
	return optimizes(inputs) && inputs->elf->processed_by_bolt;
}

bool input_is_stripped(const Inputs *inputs, Finding *finding G_GNUC_UNUSED)
{
	return inputs->elf && !inputs->elf->symbols &&
	       !arguments_enable(inputs->command->arguments, "allow-stripped");
}

static bool bolt_reads_relocations(const Inputs *inputs)
{
	enum { FIRST_TO_READ_CREL = 23 };
	unsigned major = inputs->bolt->major;
	return inputs->elf->relocations &&
	       !(inputs->elf->crel && major && major < FIRST_TO_READ_CREL);
}

bool lacks_relocations(const Inputs *inputs, Finding *finding G_GNUC_UNUSED)
{
	const Argument *relocs = arguments_find(inputs->command->arguments, "relocs");
	return optimizes(inputs) &&
	       (!bolt_reads_relocations(inputs) || (relocs && !argument_is_on(relocs)));
}

bool has_gnu_stack(const Inputs *inputs, Finding *finding G_GNUC_UNUSED)
{
	return inputs->elf && inputs->elf->gnu_stack;
}

bool has_relr(const Inputs *inputs, Finding *finding G_GNUC_UNUSED)
{
	return optimizes(inputs) && inputs->elf->relr;
}

bool has_unsorted_plt(const Inputs *inputs, Finding *finding G_GNUC_UNUSED)
{
	return optimizes(inputs) && inputs->elf->unsorted_plt && inputs->elf->relocations;
}

bool lacks_flag_word(const Inputs *inputs, Finding *finding G_GNUC_UNUSED)
{
	return optimizes(inputs) && inputs->elf->dynamic && !inputs->elf->flag_word;
}

bool signs_return_addresses(const Inputs *inputs, Finding *finding G_GNUC_UNUSED)
{
	return optimizes(inputs) && inputs->elf->signs_returns;
}

bool lacks_finalizer(const Inputs *inputs, Finding *finding G_GNUC_UNUSED)
{
	return inputs->elf && inputs->elf->dynamic && !inputs->elf->finalizer &&
	       !arguments_enable(inputs->command->arguments, "instrumentation-sleep-time");
}

bool has_go_runtime(const Inputs *inputs, Finding *finding G_GNUC_UNUSED)
{
	return inputs->elf && inputs->elf->go_runtime;
}

/* Lists the functions that BOLT would process and that have a property. */
static bool found_functions(const Inputs *inputs, Finding *finding,
			    bool (*has)(const ElfFunction *function, const void *data),
			    const void *data)
{
	for (guint i = 0; i < inputs->ranked->len; i++) {
		const RankedFunction *function = &g_array_index(inputs->ranked, RankedFunction, i);
		if (function->processed && has(function->elf, data))
			strings_add(finding->functions, elf_function_name(function->elf));
	}
	return finding->functions->len > 0;
}

static bool is_pointed_inside(const ElfFunction *function, const void *data G_GNUC_UNUSED)
{
	return function->pointed_inside;
}

static bool is_twin(const ElfFunction *function, const void *data G_GNUC_UNUSED)
{
	return function->has_twin;
}

static bool keeps_frame_pointer(const ElfFunction *function, const void *data G_GNUC_UNUSED)
{
	/* GCC's start-up files put this one into every program. */
	return function->frame_pointer &&
	       !strstr(elf_function_name(function), "__do_global_dtors_aux");
}

static bool is_stub(const ElfFunction *function, const void *data G_GNUC_UNUSED)
{
	return function->is_stub;
}

static bool is_named_with(const ElfFunction *function, const void *part)
{
	return strstr(elf_function_name(function), part) != NULL;
}

static bool is_in_set(const ElfFunction *function, const void *set)
{
	return g_hash_table_contains((GHashTable *)set, function);
}

bool has_computed_gotos(const Inputs *inputs, Finding *finding)
{
	return found_functions(inputs, finding, is_pointed_inside, NULL);
}

bool is_fixed_and_dynamic(const Inputs *inputs, Finding *finding G_GNUC_UNUSED)
{
	return optimizes(inputs) && inputs->elf->relocations && inputs->elf->dynamic &&
	       g_str_equal(inputs->elf->type, "executable");
}

bool has_packed_labels(const Inputs *inputs, Finding *finding)
{
	return has_relr(inputs, finding) && has_computed_gotos(inputs, finding);
}

bool has_address_taken_twins(const Inputs *inputs, Finding *finding)
{
	return inputs->elf && inputs->elf->relocations &&
	       !spelling_matches(finding->flags->pdata[0], "icf=safe") &&
	       found_functions(inputs, finding, is_twin, NULL) && finding->functions->len > 1;
}

bool has_frame_pointers(const Inputs *inputs, Finding *finding)
{
	return found_functions(inputs, finding, keeps_frame_pointer, NULL);
}

bool has_cold_fragments(const Inputs *inputs, Finding *finding)
{
	/* An orphan stops BOLT even if it would not be processed. */
	for (guint i = 0; i < inputs->ranked->len; i++) {
		const RankedFunction *function = &g_array_index(inputs->ranked, RankedFunction, i);
		const char *name = elf_function_name(function->elf);
		if (function->processed ? is_named_with(function->elf, ".cold")
					: elf_is_orphan(inputs->functions, name))
			strings_add(finding->functions, name);
	}
	return finding->functions->len > 0;
}

bool has_parted_got_loads(const Inputs *inputs, Finding *finding)
{
	if (!inputs->elf || !inputs->functions)
		return false;
	const GArray *places = inputs->elf->parted_got_loads;
	g_autoptr(GHashTable) holders = g_hash_table_new(NULL, NULL);
	for (guint i = 0; i < places->len; i++)
		g_hash_table_add(holders, elf_function_at(inputs->functions,
							  g_array_index(places, uint64_t, i)));
	return found_functions(inputs, finding, is_in_set, holders);
}

bool has_relaxed_loads(const Inputs *inputs, Finding *finding)
{
	if (!inputs->elf || !inputs->functions)
		return false;
	const GArray *loads = inputs->elf->relaxed_loads;
	g_autoptr(GHashTable) holders = g_hash_table_new(NULL, NULL);
	for (guint i = 0; i < loads->len; i++)
		g_hash_table_add(holders,
				 elf_function_at(inputs->functions,
						 g_array_index(loads, RelaxedLoad, i).address));
	return found_functions(inputs, finding, is_in_set, holders);
}

bool has_named_stubs(const Inputs *inputs, Finding *finding)
{
	return found_functions(inputs, finding, is_stub, NULL);
}

bool has_rc4_options(const Inputs *inputs, Finding *finding)
{
	return found_functions(inputs, finding, is_named_with, "RC4_options");
}

bool has_compressed_debug_info(const Inputs *inputs, Finding *finding)
{
	if (!optimizes(inputs))
		return false;
	if (!strings_contain(inputs->elf->compressed_sections, ".debug_info") &&
	    !strings_contain(inputs->elf->compressed_sections, ".zdebug_info"))
		finding->level = LEVEL_WARNING;
	return found_list(finding, inputs->elf->compressed_sections);
}

static bool is_in_file_zero_unit(const ElfFunction *function, const void *dwarf)
{
	return dwarf_file_zero_unit_at(dwarf, function->address) != 0;
}

static GHashTable *processed_functions(const Inputs *inputs)
{
	GHashTable *processed = g_hash_table_new(NULL, NULL);
	for (guint i = 0; i < inputs->ranked->len; i++) {
		const RankedFunction *function = &g_array_index(inputs->ranked, RankedFunction, i);
		if (function->processed)
			g_hash_table_add(processed, (ElfFunction *)function->elf);
	}
	return processed;
}

bool calls_into_file_zero_units(const Inputs *inputs, Finding *finding)
{
	const DwarfFacts *dwarf = inputs->dwarf;
	if (!dwarf || dwarf->units < 2 || !dwarf->file_zero_tables)
		return false;
	if (!inputs->profile || !g_hash_table_size(inputs->profile->calls))
		return found_functions(inputs, finding, is_in_file_zero_unit, dwarf);

	g_autoptr(GHashTable) processed = processed_functions(inputs);
	g_autoptr(GHashTable) involved = g_hash_table_new(NULL, NULL);
	finding->is_remote = true;
	GHashTableIter each;
	gpointer key;
	g_hash_table_iter_init(&each, inputs->profile->calls);
	while (g_hash_table_iter_next(&each, &key, NULL)) {
		const ProfileCall *call = key;
		ElfFunction *caller =
			g_hash_table_lookup(inputs->functions->by_name, call->caller->name);
		ElfFunction *callee =
			g_hash_table_lookup(inputs->functions->by_name, call->callee->name);
		unsigned unit = callee ? dwarf_file_zero_unit_at(dwarf, callee->address) : 0;
		if (!caller || !unit || unit == dwarf_file_zero_unit_at(dwarf, caller->address))
			continue;
		g_hash_table_add(involved, caller);
		g_hash_table_add(involved, callee);
		/* A call through a pointer is seldom inlined. */
		if (!callee->address_taken && g_hash_table_contains(processed, caller) &&
		    g_hash_table_contains(processed, callee))
			finding->is_remote = false;
	}
	return found_functions(inputs, finding, is_in_set, involved);
}

bool has_duplicate_file_tables(const Inputs *inputs, Finding *finding)
{
	const DwarfFacts *dwarf = inputs->dwarf;
	return dwarf && dwarf->duplicate_file_tables &&
	       found(finding, "%u of %u line tables", dwarf->duplicate_file_tables,
		     dwarf->file_tables);
}

bool has_dwarf5(const Inputs *inputs, Finding *finding G_GNUC_UNUSED)
{
	return inputs->dwarf && inputs->dwarf->units_by_version[5];
}

bool has_address_table(const Inputs *inputs, Finding *finding G_GNUC_UNUSED)
{
	return inputs->elf && strings_contain(inputs->elf->dwarf5_sections, ".debug_addr");
}

bool mixes_dwarf64(const Inputs *inputs, Finding *finding)
{
	const DwarfFacts *dwarf = inputs->dwarf;
	return dwarf && dwarf->dwarf64_units &&
	       found(finding, "%u of %u units", dwarf->dwarf64_units, dwarf->units);
}

bool profile_cannot_be_read(const Inputs *inputs, Finding *finding)
{
	const char *path = inputs->command->profile;
	const Profile *profile = inputs->profile;
	const char *format = path ? file_foreign_format(path) : NULL;
	if (format)
		return found(finding, "%s is %s", path, format);
	if (inputs->profile_error) {
		if (g_file_test(path, G_FILE_TEST_EXISTS) && !g_file_test(path, G_FILE_TEST_IS_DIR))
			finding->level =
				LEVEL_WARNING; /* BOLT can read a pipe, or a longer line. */
		return found(finding, "%s: %s", path, inputs->profile_error->message);
	}
	if (!profile || !profile_is_unreadable(profile))
		return false;
	if (!profile->torn.count)
		return found(finding, "%s has no records", path);
	g_autofree char *lines = blemishes_describe(&profile->torn);
	return found(finding, "%s has %" G_GUINT64_FORMAT " good records, and damage on %s", path,
		     profile->records, lines);
}

static bool found_blemishes(const Inputs *inputs, const ProfileBlemishes *blemishes,
			    Finding *finding)
{
	if (!blemishes->count || profile_is_unreadable(inputs->profile))
		return false;
	if (inputs->profile->bolt_reads_all)
		finding->level = inputs->profile->torn.count ? LEVEL_WARNING : LEVEL_NOTE;
	g_autofree char *lines = blemishes_describe(blemishes);
	return found(finding, "%s of %s", lines, inputs->command->profile);
}

bool profile_is_torn(const Inputs *inputs, Finding *finding)
{
	return inputs->profile && found_blemishes(inputs, &inputs->profile->torn, finding);
}

bool profile_is_untidy(const Inputs *inputs, Finding *finding)
{
	return inputs->profile && found_blemishes(inputs, &inputs->profile->untidy, finding);
}

bool profile_has_late_keys(const Inputs *inputs, Finding *finding)
{
	enum { LAST_WITHOUT_THEM = 20 };
	return inputs->profile && inputs->profile->late_key && inputs->bolt->major &&
	       inputs->bolt->major <= LAST_WITHOUT_THEM &&
	       found(finding, "the key `%s`", inputs->profile->late_key);
}

bool profile_does_not_match(const Inputs *inputs, Finding *finding)
{
	return inputs->matching_share < MATCHING_SHARE_WANTED &&
	       found(finding, "%.0f%% of the samples match", 100 * inputs->matching_share);
}

bool profile_needs_all_functions(const Inputs *inputs, Finding *finding G_GNUC_UNUSED)
{
	const Argument *lite = arguments_find(inputs->command->arguments, "lite");
	return inputs->profile && !inputs->profile->lbr && (!lite || argument_is_on(lite));
}

bool has_flag_of_other_version(const Inputs *inputs, Finding *finding)
{
	const Arguments *arguments = inputs->command->arguments;
	g_autoptr(Strings) advice = strings_new();
	for (guint i = 0; i < arguments->len; i++) {
		Argument *argument = arguments->pdata[i];
		const Respelling *respelling = spelling_for(argument);
		if (!respelling || !spelling_is_refused_by(respelling, inputs->bolt->major))
			continue;
		const char *replacement = respelling->replacement;
		g_ptr_array_add(finding->flags, argument);
		if (replacement && *replacement)
			strings_addf(advice, "%s (use %s)", argument->text, replacement);
		else
			strings_addf(advice, "%s (%s)", argument->text,
				     replacement ? "leave it out" : "no safe equivalent");
	}
	return found_list(finding, advice);
}

bool skips_and_picks(const Inputs *inputs, Finding *finding G_GNUC_UNUSED)
{
	const Arguments *arguments = inputs->command->arguments;
	g_autoptr(Strings) skips = function_entries(arguments, SKIPS_FUNCTIONS, false);
	return skips->len && functions_are_picked(arguments);
}

static bool matches_a_function(const Inputs *inputs, const char *pattern)
{
	g_autoptr(Strings) patterns = strings_from((const char *const[]){pattern, NULL});
	if (function_pattern_is_literal(pattern))
		return g_hash_table_contains(inputs->functions->by_name, pattern);
	g_autoptr(FunctionMatcher) matcher = function_matcher_new(patterns, NULL);
	for (guint i = 0; i < inputs->functions->all->len; i++)
		if (function_matcher_matches(
			    matcher,
			    ((const ElfFunction *)inputs->functions->all->pdata[i])->names))
			return true;
	return false;
}

bool skips_local_without_number(const Inputs *inputs, Finding *finding)
{
	g_autoptr(Strings) skips =
		function_entries(inputs->command->arguments, SKIPS_FUNCTIONS, false);
	g_autoptr(Strings) advice = strings_new();
	for (guint i = 0; inputs->functions && i < skips->len; i++) {
		const char *entry = skips->pdata[i];
		g_autofree char *numbered = g_strconcat(entry, "/1", NULL);
		if (!matches_a_function(inputs, entry) && matches_a_function(inputs, numbered))
			strings_addf(advice, "write %s for %s", numbered, entry);
	}
	return found_list(finding, advice);
}

bool overwrites_profile(const Inputs *inputs, Finding *finding G_GNUC_UNUSED)
{
	return !arguments_enable(inputs->command->arguments, "instrumentation-file-append-pid");
}

bool bolt_is_behind_link(const Inputs *inputs, Finding *finding G_GNUC_UNUSED)
{
	const char *name = inputs->bolt->name;
	g_autofree char *path = name ? g_find_program_in_path(name) : NULL;
	return path && g_file_test(path, G_FILE_TEST_IS_SYMLINK);
}

bool cannot_be_foreseen(const Inputs *inputs G_GNUC_UNUSED, Finding *finding G_GNUC_UNUSED)
{
	return false;
}
