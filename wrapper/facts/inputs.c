#include "facts/inputs.h"

#include <math.h>
#include <string.h>

#include "bolt/function_names.h"

static void read_binary(Inputs *inputs, Scope scope)
{
	const char *path = inputs->command->input;
	if (!path || scope == SCOPE_NO_BINARY)
		return;
	g_autoptr(ElfFile) file = elf_file_open(path, &inputs->elf_error);
	if (!file)
		return;
	inputs->elf = elf_facts_read(file);
	inputs->functions = elf_functions_read(file);
	if (scope == SCOPE_ALL && inputs->elf->debug_info)
		inputs->dwarf = dwarf_facts_read(path);
}

static bool has_samples(const Inputs *inputs)
{
	return inputs->profile && (inputs->profile->format == PROFILE_FDATA ||
				   inputs->profile->format == PROFILE_YAML);
}

static bool is_lite(const Inputs *inputs)
{
	const Arguments *arguments = inputs->command->arguments;
	if (!has_samples(inputs) || arguments_have_trait(arguments, PICKS_FUNCTIONS))
		return false;
	if (arguments_find(arguments, "lite"))
		return arguments_enable(arguments, "lite");
	return inputs->elf->machine == EM_X86_64 && !arguments_enable(arguments, "strict") &&
	       !arguments_enable(arguments, "use-old-text");
}

static uint64_t samples_of(const Inputs *inputs, const ElfFunction *function)
{
	uint64_t samples = 0;
	for (guint i = 0; inputs->profile && i < function->names->len; i++) {
		const ProfileFunction *profiled =
			g_hash_table_lookup(inputs->profile->functions, function->names->pdata[i]);
		if (profiled) /* BOLT processes a function that is named at all. */
			samples = saturating_add(samples, MAX(profiled->samples, 1));
	}
	return samples;
}

static int compare_samples(gconstpointer left, gconstpointer right)
{
	const RankedFunction *a = left, *b = right;
	return (a->samples < b->samples) - (a->samples > b->samples);
}

static void rank_functions(Inputs *inputs)
{
	const Arguments *arguments = inputs->command->arguments;
	g_autoptr(Strings) skips = function_entries(arguments, SKIPS_FUNCTIONS, false);
	g_autoptr(Strings) picks = function_entries(arguments, PICKS_FUNCTIONS, false);
	g_autoptr(Strings) exact_picks = function_entries(arguments, PICKS_FUNCTIONS, true);
	g_autoptr(FunctionMatcher) skipped = function_matcher_new(skips, NULL);
	g_autoptr(FunctionMatcher) picked = function_matcher_new(picks, exact_picks);
	bool restricted = picks->len || exact_picks->len, lite = is_lite(inputs);

	for (guint i = 0; i < inputs->functions->all->len; i++) {
		RankedFunction function = {.elf = inputs->functions->all->pdata[i]};
		function.samples = samples_of(inputs, function.elf);
		function.selected =
			!function_matcher_matches(skipped, function.elf->names) &&
			(!restricted || function_matcher_matches(picked, function.elf->names));
		function.processed = function.selected && (!lite || function.samples);
		g_array_append_val(inputs->ranked, function);
	}
	g_array_sort(inputs->ranked, compare_samples);
}

/* A function with an offset past its end was profiled in another build: BOLT calls it stale. */
static double matching_share(const Inputs *inputs)
{
	double matching = 0, total = 0;
	GHashTableIter each;
	gpointer value;
	g_hash_table_iter_init(&each, inputs->profile->functions);
	while (g_hash_table_iter_next(&each, NULL, &value)) {
		const ProfileFunction *profiled = value;
		const ElfFunction *function =
			g_hash_table_lookup(inputs->functions->by_name, profiled->name);
		if (g_str_has_suffix(profiled->name, "@PLT"))
			continue;
		total += (double)profiled->samples;
		if (function && (!function->size || profiled->last_offset < function->size))
			matching += (double)profiled->samples;
	}
	return total > 0 ? matching / total : NAN;
}

Inputs *inputs_gather(const Command *command, const Program *bolt, Scope scope)
{
	Inputs *inputs = g_new0(Inputs, 1);
	inputs->command = command;
	inputs->bolt = bolt;
	inputs->ranked = g_array_new(FALSE, FALSE, sizeof(RankedFunction));
	inputs->matching_share = NAN;
	read_binary(inputs, scope);
	if (command->profile && command_reads_traces(command) &&
	    g_file_test(command->profile, G_FILE_TEST_EXISTS))
		inputs->profile = profile_of_traces();
	else if (command->profile)
		inputs->profile = profile_read(command->profile, &inputs->profile_error);
	if (inputs->functions)
		rank_functions(inputs);
	if (inputs->functions && has_samples(inputs))
		inputs->matching_share = matching_share(inputs);
	return inputs;
}

void inputs_free(Inputs *inputs)
{
	g_clear_pointer(&inputs->elf, elf_facts_free);
	g_clear_pointer(&inputs->functions, elf_functions_free);
	g_clear_pointer(&inputs->dwarf, dwarf_facts_free);
	g_clear_pointer(&inputs->profile, profile_free);
	g_clear_error(&inputs->elf_error);
	g_clear_error(&inputs->profile_error);
	g_array_unref(inputs->ranked);
	g_free(inputs);
}

char *blemishes_describe(const ProfileBlemishes *blemishes)
{
	enum { LINES_SHOWN = 8 };
	g_autoptr(Strings) reasons = strings_new();
	GString *text = g_string_new(blemishes->count == 1 ? "line" : "lines");
	for (guint i = 0; i < blemishes->first->len; i++) {
		const ProfileBlemish *blemish = &g_array_index(blemishes->first, ProfileBlemish, i);
		strings_add_unique(reasons, blemish->reason);
		if (i < LINES_SHOWN)
			g_string_append_printf(text, "%s %" G_GUINT64_FORMAT, i ? "," : "",
					       blemish->line);
	}
	if (blemishes->count > LINES_SHOWN)
		g_string_append_printf(text, " and %" G_GUINT64_FORMAT " more",
				       blemishes->count - LINES_SHOWN);
	g_autofree char *why = strings_join(reasons, ", ");
	g_string_append_printf(text, " (%s)", why);
	return g_string_free(text, FALSE);
}
