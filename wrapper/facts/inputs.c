#include "facts/inputs.h"

#include <math.h>
#include <string.h>

#include "analysis/elf/pointers.h"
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
	g_autoptr(Image) image = image_read(file);
	inputs->functions = elf_functions_read(image);
	if (image)
		elf_pointers_mark(image, inputs->functions);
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

/* BOLT matches these by what comes before the number, which changes with each build. */
static char *lasting_name(const char *name)
{
	static const char *const suffixes[] = {".__uniq.", ".lto_priv.", ".constprop.", ".llvm."};
	for (size_t i = 0; i < G_N_ELEMENTS(suffixes); i++) {
		const char *number = text_after(name, suffixes[i]);
		if (number)
			return g_strndup(name, (gsize)(number - name));
	}
	return NULL;
}

/* A lasting name -> the largest function that has it, which is the one that most offsets fit. */
static GHashTable *index_lasting_names(const ElfFunctions *functions)
{
	GHashTable *index = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	for (guint i = 0; i < functions->all->len; i++) {
		ElfFunction *function = functions->all->pdata[i];
		g_autofree char *name = lasting_name(elf_function_name(function));
		const ElfFunction *rival = name ? g_hash_table_lookup(index, name) : NULL;
		if (name && (!rival || rival->size < function->size))
			g_hash_table_insert(index, g_steal_pointer(&name), function);
	}
	return index;
}

static bool fits(const ElfFunction *function, const ProfileFunction *profiled)
{
	return function && (!function->size || profiled->last_offset < function->size);
}

/*
 * An ElfFunction -> its samples. Also sets the share that matches: BOLT calls a function stale
 * whose profile has an offset past its end.
 */
static GHashTable *match_profile(Inputs *inputs)
{
	GHashTable *samples = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	if (!has_samples(inputs))
		return samples;
	g_autoptr(GHashTable) renamed = index_lasting_names(inputs->functions);
	double matching = 0, total = 0;
	GHashTableIter each;
	gpointer value;
	g_hash_table_iter_init(&each, inputs->profile->functions);
	while (g_hash_table_iter_next(&each, NULL, &value)) {
		const ProfileFunction *profiled = value;
		ElfFunction *function =
			g_hash_table_lookup(inputs->functions->by_name, profiled->name);
		g_autofree char *name =
			fits(function, profiled) ? NULL : lasting_name(profiled->name);
		if (name && g_hash_table_contains(renamed, name))
			function = g_hash_table_lookup(renamed, name);
		total += g_str_has_suffix(profiled->name, "@PLT") ? 0 : (double)profiled->samples;
		matching += fits(function, profiled) ? (double)profiled->samples : 0;

		/* BOLT processes a function that is named at all. */
		const uint64_t *earlier = g_hash_table_lookup(samples, function);
		uint64_t sum = saturating_add(earlier ? *earlier : 0, MAX(profiled->samples, 1));
		g_hash_table_insert(samples, function, g_memdup2(&sum, sizeof sum));
	}
	inputs->matching_share = total > 0 ? matching / total : NAN;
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
	g_autoptr(GHashTable) samples = match_profile(inputs);
	bool restricted = picks->len || exact_picks->len, lite = is_lite(inputs);

	for (guint i = 0; i < inputs->functions->all->len; i++) {
		RankedFunction function = {.elf = inputs->functions->all->pdata[i]};
		const uint64_t *count = g_hash_table_lookup(samples, function.elf);
		function.samples = count ? *count : 0;
		function.selected =
			!function_matcher_matches(skipped, function.elf->names) &&
			(!restricted || function_matcher_matches(picked, function.elf->names));
		function.processed = function.selected && (!lite || function.samples);
		g_array_append_val(inputs->ranked, function);
	}
	g_array_sort(inputs->ranked, compare_samples);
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
