#include "inspect/hazard_tests.h"

#include <string.h>

#include "bolt/function_names.h"
#include "bolt/spelling.h"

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

static bool optimizes(const Subject *subject)
{
	return subject->elf && command_writes_binary(subject->command);
}

bool input_is_unreadable(const Subject *subject, Finding *finding)
{
	const char *input = subject->command->input;
	if (subject->elf_error && elf_is_elf(input))
		finding->level = LEVEL_WARNING; /* LLVM's reader may accept what libelf does not. */
	if (subject->elf_error)
		return found(finding, "%s: %s", input, subject->elf_error->message);
	if (subject->elf && g_str_equal(subject->elf->machine_name, "other"))
		return found(finding, "%s is for a machine that BOLT does not support", input);
	return subject->elf && g_str_equal(subject->elf->type, "relocatable") &&
	       found(finding, "%s is an object file that is not linked yet", input);
}

bool input_is_processed(const Subject *subject, Finding *finding G_GNUC_UNUSED)
{
	return optimizes(subject) && subject->elf->processed_by_bolt;
}

bool input_is_stripped(const Subject *subject, Finding *finding G_GNUC_UNUSED)
{
	return subject->elf && !subject->elf->symbols &&
	       !arguments_enable(subject->command->arguments, "allow-stripped");
}

bool lacks_relocations(const Subject *subject, Finding *finding G_GNUC_UNUSED)
{
	const Argument *relocs = arguments_find(subject->command->arguments, "relocs");
	return optimizes(subject) &&
	       (!subject->elf->relocations || (relocs && !argument_is_on(relocs)));
}

bool has_gnu_stack(const Subject *subject, Finding *finding G_GNUC_UNUSED)
{
	return subject->elf && subject->elf->gnu_stack;
}

bool has_relr(const Subject *subject, Finding *finding G_GNUC_UNUSED)
{
	return optimizes(subject) && subject->elf->relr;
}

bool lacks_finalizer(const Subject *subject, Finding *finding G_GNUC_UNUSED)
{
	return subject->elf && subject->elf->dynamic && !subject->elf->finalizer &&
	       !arguments_enable(subject->command->arguments, "instrumentation-sleep-time");
}

/* Lists the functions that BOLT would process and that have a property. */
static bool found_functions(const Subject *subject, Finding *finding,
			    bool (*has)(const ElfFunction *function, const void *data),
			    const void *data)
{
	for (guint i = 0; i < subject->ranked->len; i++) {
		const RankedFunction *function = &g_array_index(subject->ranked, RankedFunction, i);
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

static bool is_named_with(const ElfFunction *function, const void *part)
{
	return strstr(elf_function_name(function), part) != NULL;
}

static bool is_in_set(const ElfFunction *function, const void *set)
{
	return g_hash_table_contains((GHashTable *)set, function);
}

bool has_computed_gotos(const Subject *subject, Finding *finding)
{
	return found_functions(subject, finding, is_pointed_inside, NULL);
}

bool has_address_taken_twins(const Subject *subject, Finding *finding)
{
	return subject->elf && subject->elf->relocations &&
	       !spelling_matches(finding->flags->pdata[0], "icf=safe") &&
	       found_functions(subject, finding, is_twin, NULL) && finding->functions->len > 1;
}

bool has_frame_pointers(const Subject *subject, Finding *finding)
{
	return found_functions(subject, finding, keeps_frame_pointer, NULL);
}

bool has_cold_fragments(const Subject *subject, Finding *finding)
{
	return found_functions(subject, finding, is_named_with, ".cold");
}

bool has_rc4_options(const Subject *subject, Finding *finding)
{
	return found_functions(subject, finding, is_named_with, "RC4_options");
}

bool has_compressed_debug_info(const Subject *subject, Finding *finding)
{
	if (!optimizes(subject))
		return false;
	if (!strings_contain(subject->elf->compressed_sections, ".debug_info") &&
	    !strings_contain(subject->elf->compressed_sections, ".zdebug_info"))
		finding->level = LEVEL_WARNING;
	return found_list(finding, subject->elf->compressed_sections);
}

static bool is_in_file_zero_unit(const ElfFunction *function, const void *dwarf)
{
	return dwarf_file_zero_unit_at(dwarf, function->address) != 0;
}

bool calls_into_file_zero_units(const Subject *subject, Finding *finding)
{
	const DwarfFacts *dwarf = subject->dwarf;
	if (!dwarf || dwarf->units < 2 || !dwarf->file_zero_tables)
		return false;
	if (!subject->profile || !g_hash_table_size(subject->profile->calls))
		return found_functions(subject, finding, is_in_file_zero_unit, dwarf);

	g_autoptr(GHashTable) involved = g_hash_table_new(NULL, NULL);
	GHashTableIter each;
	gpointer key;
	g_hash_table_iter_init(&each, subject->profile->calls);
	while (g_hash_table_iter_next(&each, &key, NULL)) {
		const ProfileCall *call = key;
		ElfFunction *caller =
			g_hash_table_lookup(subject->functions->by_name, call->caller->name);
		ElfFunction *callee =
			g_hash_table_lookup(subject->functions->by_name, call->callee->name);
		unsigned unit = callee ? dwarf_file_zero_unit_at(dwarf, callee->address) : 0;
		if (caller && unit && unit != dwarf_file_zero_unit_at(dwarf, caller->address)) {
			g_hash_table_add(involved, caller);
			g_hash_table_add(involved, callee);
		}
	}
	return found_functions(subject, finding, is_in_set, involved);
}

bool has_duplicate_file_tables(const Subject *subject, Finding *finding)
{
	const DwarfFacts *dwarf = subject->dwarf;
	return dwarf && dwarf->duplicate_file_tables &&
	       found(finding, "%u of %u line tables", dwarf->duplicate_file_tables,
		     dwarf->file_tables);
}

bool has_dwarf5(const Subject *subject, Finding *finding G_GNUC_UNUSED)
{
	return subject->dwarf && subject->dwarf->units_by_version[5];
}

bool has_address_table(const Subject *subject, Finding *finding G_GNUC_UNUSED)
{
	return subject->elf && strings_contain(subject->elf->dwarf5_sections, ".debug_addr");
}

bool mixes_dwarf64(const Subject *subject, Finding *finding)
{
	const DwarfFacts *dwarf = subject->dwarf;
	return dwarf && dwarf->dwarf64_units &&
	       found(finding, "%u of %u units", dwarf->dwarf64_units, dwarf->units);
}

bool profile_cannot_be_read(const Subject *subject, Finding *finding)
{
	const char *path = subject->command->profile;
	const Profile *profile = subject->profile;
	if (subject->profile_error) {
		if (g_file_test(path, G_FILE_TEST_EXISTS) && !g_file_test(path, G_FILE_TEST_IS_DIR))
			finding->level =
				LEVEL_WARNING; /* BOLT can read a pipe, or a longer line. */
		return found(finding, "%s: %s", path, subject->profile_error->message);
	}
	if (!profile || !profile_is_unreadable(profile))
		return false;
	if (!profile->torn.count)
		return found(finding, "%s has no records", path);
	g_autofree char *lines = blemishes_describe(&profile->torn);
	return found(finding, "%s has %" G_GUINT64_FORMAT " good records, and damage on %s", path,
		     profile->records, lines);
}

static bool found_blemishes(const Subject *subject, const ProfileBlemishes *blemishes,
			    Finding *finding)
{
	if (!blemishes->count || profile_is_unreadable(subject->profile))
		return false;
	if (subject->profile->bolt_reads_all)
		finding->level = subject->profile->torn.count ? LEVEL_WARNING : LEVEL_NOTE;
	g_autofree char *lines = blemishes_describe(blemishes);
	return found(finding, "%s of %s", lines, subject->command->profile);
}

bool profile_is_torn(const Subject *subject, Finding *finding)
{
	return subject->profile && found_blemishes(subject, &subject->profile->torn, finding);
}

bool profile_is_untidy(const Subject *subject, Finding *finding)
{
	return subject->profile && found_blemishes(subject, &subject->profile->untidy, finding);
}

bool profile_does_not_match(const Subject *subject, Finding *finding)
{
	return subject->matching_share < MATCHING_SHARE_WANTED &&
	       found(finding, "%.0f%% of the samples match", 100 * subject->matching_share);
}

bool profile_needs_all_functions(const Subject *subject, Finding *finding G_GNUC_UNUSED)
{
	const Argument *lite = arguments_find(subject->command->arguments, "lite");
	return subject->profile && !subject->profile->lbr && (!lite || argument_is_on(lite));
}

bool has_flag_of_other_version(const Subject *subject, Finding *finding)
{
	const Arguments *arguments = subject->command->arguments;
	g_autoptr(Strings) advice = strings_new();
	for (guint i = 0; i < arguments->len; i++) {
		Argument *argument = arguments->pdata[i];
		const Respelling *respelling = spelling_for(argument);
		if (!respelling || !spelling_is_refused_by(respelling, subject->bolt->major))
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

bool skips_and_picks(const Subject *subject, Finding *finding G_GNUC_UNUSED)
{
	const Arguments *arguments = subject->command->arguments;
	g_autoptr(Strings) skips = function_entries(arguments, SKIPS_FUNCTIONS, false);
	return skips->len && functions_are_picked(arguments);
}

static bool matches_a_function(const Subject *subject, const char *pattern)
{
	g_autoptr(Strings) patterns = strings_from((const char *const[]){pattern, NULL});
	if (function_pattern_is_literal(pattern))
		return g_hash_table_contains(subject->functions->by_name, pattern);
	g_autoptr(FunctionMatcher) matcher = function_matcher_new(patterns, NULL);
	for (guint i = 0; i < subject->functions->all->len; i++)
		if (function_matcher_matches(
			    matcher,
			    ((const ElfFunction *)subject->functions->all->pdata[i])->names))
			return true;
	return false;
}

bool skips_local_without_number(const Subject *subject, Finding *finding)
{
	g_autoptr(Strings) skips =
		function_entries(subject->command->arguments, SKIPS_FUNCTIONS, false);
	g_autoptr(Strings) advice = strings_new();
	for (guint i = 0; subject->functions && i < skips->len; i++) {
		const char *entry = skips->pdata[i];
		g_autofree char *numbered = g_strconcat(entry, "/1", NULL);
		if (!matches_a_function(subject, entry) && matches_a_function(subject, numbered))
			strings_addf(advice, "write %s for %s", numbered, entry);
	}
	return found_list(finding, advice);
}

bool overwrites_profile(const Subject *subject, Finding *finding G_GNUC_UNUSED)
{
	return !arguments_enable(subject->command->arguments, "instrumentation-file-append-pid");
}

bool bolt_is_behind_link(const Subject *subject, Finding *finding G_GNUC_UNUSED)
{
	const char *name = subject->bolt->name;
	g_autofree char *path = name ? g_find_program_in_path(name) : NULL;
	return path && g_file_test(path, G_FILE_TEST_IS_SYMLINK);
}

bool cannot_be_foreseen(const Subject *subject G_GNUC_UNUSED, Finding *finding G_GNUC_UNUSED)
{
	return false;
}
