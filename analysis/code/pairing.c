#include "analysis/code/pairing.h"

#include <string.h>
#include <xxhash.h>

#include "analysis/code/unnamed.h"
#include "analysis/dwarf/frames.h"
#include "support/threads.h"

#define OLD_PREFIX ".bolt.org"

enum { MOST_FRAGMENTS = 4 };

typedef struct {
	uint64_t address; /* In the output. */
	const Entry *entry;
} MovedEntry;

/* The names of C++ are long, and g_str_hash() takes a byte at a time. */
static guint hash_name(gconstpointer name)
{
	return (guint)XXH3_64bits(name, strlen(name));
}

static void count_functions(GHashTable *counts, const Image *image, int step)
{
	for (guint i = 1; i < image->symbols->len; i++) {
		const char *name = image_symbol(image, i)->name;
		if (elf_symbol_is_function(image_symbol(image, i)) && strstr(name, ".cold"))
			g_hash_table_insert(
				counts, (char *)name,
				GINT_TO_POINTER(GPOINTER_TO_INT(g_hash_table_lookup(counts, name)) +
						step));
	}
}

/* What BOLT splits off can have the name of what a compiler did. BOLT's comes before its parent. */
static bool is_bolts_fragment(const Image *output, guint index, GHashTable *surplus)
{
	const char *name = image_symbol(output, index)->name;
	if (!strstr(name, ".cold"))
		return false;
	const char *suffix = g_strrstr(name, ".cold"), *next = NULL;
	size_t length = (size_t)(suffix - name);
	for (guint i = index + 1; i < output->symbols->len && i <= index + 2; i++) {
		next = image_symbol(output, i)->name;
		if (strncmp(next, name, length) != 0)
			return false;
		if (strcmp(next + length, ".warm") != 0)
			break;
	}
	if (!next || next[length])
		return false;
	int count = GPOINTER_TO_INT(g_hash_table_lookup(surplus, name));
	g_hash_table_insert(surplus, (char *)name, GINT_TO_POINTER(count - 1));
	return count > 0;
}

/* BOLT keeps the order of the symbols, so the nth function of a name is the nth there too. */
static void pair_symbols(Pairing *pairing)
{
	const Image *input = pairing->images[SIDE_INPUT], *output = pairing->images[SIDE_OUTPUT];
	g_autoptr(GHashTable) first_unpaired = g_hash_table_new(hash_name, g_str_equal);
	g_autofree guint *next_of_name = g_new0(guint, output->symbols->len + 1);
	g_autoptr(GHashTable) surplus = g_hash_table_new(hash_name, g_str_equal);
	count_functions(surplus, output, 1);
	count_functions(surplus, input, -1);
	for (guint i = output->symbols->len; i-- > 1;) {
		const ElfSymbol *entry = image_symbol(output, i);
		if ((!elf_symbol_is_function(entry) && !image_symbol_is_label(output, entry)) ||
		    is_bolts_fragment(output, i, surplus))
			continue;
		next_of_name[i] =
			GPOINTER_TO_UINT(g_hash_table_lookup(first_unpaired, entry->name));
		g_hash_table_insert(first_unpaired, (char *)entry->name, GUINT_TO_POINTER(i));
	}

	for (guint i = 1; i < input->symbols->len; i++) {
		const ElfSymbol *entry = image_symbol(input, i);
		guint partner =
			elf_symbol_is_function(entry) || image_symbol_is_label(input, entry)
				? GPOINTER_TO_UINT(g_hash_table_lookup(first_unpaired, entry->name))
				: 0;
		if (!partner)
			continue;
		if (next_of_name[partner])
			g_hash_table_insert(first_unpaired, (char *)entry->name,
					    GUINT_TO_POINTER(next_of_name[partner]));
		Entry paired = {
			{entry->symbol.st_value, image_symbol(output, partner)->symbol.st_value}};
		const Routine *routine = image_routine_at(input, entry->symbol.st_value);
		if (routine && (elf_symbol_is_function(entry) || routine->symbol == i))
			g_array_append_val(pairing->entries, paired);
	}
}

static void keep_first_of_each_address(GArray *array)
{
	size_t size = g_array_get_element_size(array);
	guint kept = 0;
	sort_by_address(array);
	for (guint i = 0; i < array->len; i++)
		if (!kept || compare_leading_addresses(array->data + (kept - 1) * size,
						       array->data + i * size))
			memmove(array->data + kept++ * size, array->data + i * size, size);
	g_array_set_size(array, kept);
}

/* Of those that -icf has given one address, the first. */
static gpointer index_output_entries(gpointer data)
{
	Pairing *pairing = data;
	const GArray *entries = pairing->entries;
	pairing->moved = g_array_sized_new(FALSE, FALSE, sizeof(MovedEntry), entries->len);
	for (guint i = 0; i < entries->len; i++) {
		const Entry *entry = &g_array_index(entries, Entry, i);
		g_array_append_vals(pairing->moved,
				    &(MovedEntry){entry->addresses[SIDE_OUTPUT], entry}, 1);
	}
	keep_first_of_each_address(pairing->moved);
	pairing->entry_at[SIDE_OUTPUT] = address_index_new(pairing->moved);
	return NULL;
}

static bool is_in_new_text(const Pairing *pairing, uint64_t address)
{
	const Region *region = image_region_at(pairing->images[SIDE_OUTPUT], address);
	return pairing->moves_functions && region &&
	       g_str_has_prefix(region->section->name, ".text");
}

/* In place, BOLT may emit the very same code, and lose some of what an exception does in it. */
static bool has_other_handlers(FrameTables *const *frames, Span code)
{
	FrameEntry before, after;
	return frame_tables_find_first(frames[SIDE_INPUT], FRAMES_AT_RUN_TIME, code, &before) &&
	       frame_tables_find_first(frames[SIDE_OUTPUT], FRAMES_AT_RUN_TIME, code, &after) &&
	       (before.lsda != after.lsda || before.personality != after.personality ||
		memcmp(before.traits, after.traits, sizeof before.traits) != 0);
}

static bool is_rewritten(const Pairing *pairing, FrameTables *const *frames, const Routine *before,
			 const Routine *after)
{
	if (before->address != after->address)
		return true;
	if (pairing->moves_functions)
		return is_in_new_text(pairing, after->address);
	uint64_t size = MAX(before->size, after->size);
	const uint8_t *old_bytes = image_bytes(pairing->images[SIDE_INPUT], before->address, size);
	const uint8_t *new_bytes = image_bytes(pairing->images[SIDE_OUTPUT], before->address, size);
	return !old_bytes || !new_bytes || memcmp(old_bytes, new_bytes, size) != 0 ||
	       has_other_handlers(frames, (Span){before->address, before->size});
}

static void pair_routines(Pairing *pairing)
{
	bool is_in_place = !pairing->moves_functions;
	g_autoptr(FrameTables) old_frames =
		is_in_place ? frame_tables_new(pairing->images[SIDE_INPUT]) : NULL;
	g_autoptr(FrameTables) new_frames =
		is_in_place ? frame_tables_new(pairing->images[SIDE_OUTPUT]) : NULL;
	FrameTables *const frames[SIDE_COUNT] = {old_frames, new_frames};
	const GArray *routines = pairing->images[SIDE_INPUT]->routines;
	for (guint i = 0; i < routines->len; i++) {
		const Routine *before = &g_array_index(routines, Routine, i);
		const Entry *entry = pairing_entry(pairing, SIDE_INPUT, before->address);
		const Routine *after = entry ? image_routine_at(pairing->images[SIDE_OUTPUT],
								entry->addresses[SIDE_OUTPUT])
					     : NULL;
		FunctionPair pair = {{before, after},
				     after && is_rewritten(pairing, frames, before, after)};
		g_array_append_val(pairing->functions, pair);
	}
}

/* The function that NAME.icf.0 speaks of, or NULL. It is listed next, but for its fragments. */
static const ElfSymbol *folded_symbol(const Image *output, guint index)
{
	static const char suffix[] = ".icf.0";
	const char *name = image_symbol(output, index)->name;
	if (!g_str_has_suffix(name, suffix))
		return NULL;
	size_t stem = strlen(name) - strlen(suffix);
	for (guint i = index + 1; i < MIN(output->symbols->len, index + MOST_FRAGMENTS + 2); i++)
		if (!strncmp(image_symbol(output, i)->name, name, stem) &&
		    !image_symbol(output, i)->name[stem])
			return image_symbol(output, i);
	return NULL;
}

static void list_folds(Pairing *pairing)
{
	const Image *input = pairing->images[SIDE_INPUT], *output = pairing->images[SIDE_OUTPUT];
	for (guint i = 1; !pairing->moves_functions && i < output->symbols->len; i++) {
		const ElfSymbol *folded = folded_symbol(output, i);
		Entry fold = {{folded ? folded->symbol.st_value : 0,
			       image_symbol(output, i)->symbol.st_value}};
		if (folded && image_starts_routine(input, fold.addresses[SIDE_INPUT]) &&
		    image_starts_routine(output, fold.addresses[SIDE_OUTPUT]))
			g_array_append_val(pairing->folds, fold);
	}
	keep_first_of_each_address(pairing->folds);
}

static char *read_command_line(const ElfFile *output)
{
	static const char lead[] = "command line: ";
	const ElfSection *note = elf_section_named(output, ".note.bolt_info");
	const char *bytes =
		note ? (const char *)elf_bytes(output, note->header.sh_offset, note->header.sh_size)
		     : NULL;
	const char *line = bytes ? memmem(bytes, note->header.sh_size, lead, strlen(lead)) : NULL;
	return line ? g_strndup(line + strlen(lead),
				(size_t)(bytes + note->header.sh_size - line) - strlen(lead))
		    : g_strdup("");
}

static gpointer open_image(gpointer file)
{
	return image_open(file);
}

static gpointer read_relocations(gpointer pairing)
{
	for (Side side = 0; side < SIDE_COUNT; side++)
		image_read_relocations(((Pairing *)pairing)->images[side]);
	return NULL;
}

Pairing *pairing_new(const ElfFile *input, const ElfFile *output)
{
	Future reading = future_start(open_image, (gpointer)input);
	g_autoptr(Image) after = image_open(output);
	g_autoptr(Image) before = future_wait(&reading);
	if (!before || !after)
		return NULL;

	before->goes_by_sections = after->goes_by_sections = !image_loads_its_sections(before);
	Pairing *pairing = g_new(Pairing, 1);
	*pairing = (Pairing){
		.images = {g_steal_pointer(&before), g_steal_pointer(&after)},
		.functions = g_array_new(FALSE, FALSE, sizeof(FunctionPair)),
		.entries = g_array_new(FALSE, FALSE, sizeof(Entry)),
		.folds = g_array_new(FALSE, FALSE, sizeof(Entry)),
		.command_line = read_command_line(output),
		.has_symbols = elf_section_of_type(output, SHT_SYMTAB) ||
			       !elf_section_of_type(input, SHT_SYMTAB),
		.moves_functions = elf_section_named(output, OLD_PREFIX ".text") &&
				   !elf_section_named(input, OLD_PREFIX ".text"),
		.is_instrumented = elf_section_named(output, ".bolt.instr.counters") != NULL,
	};
	reading = future_start(read_relocations, pairing);
	for (Side side = 0; side < SIDE_COUNT; side++)
		image_read_code(pairing->images[side]);
	if (pairing->has_symbols)
		pair_symbols(pairing);
	future_wait(&reading);
	if (pairing->has_symbols &&
	    unnamed_functions_add(pairing->images[SIDE_INPUT], pairing->images[SIDE_OUTPUT],
				  pairing->entries, pairing->moves_functions)) {
		g_array_set_size(pairing->entries, 0);
		pair_symbols(pairing);
	}
	keep_first_of_each_address(pairing->entries);
	Future indexing = future_start(index_output_entries, pairing);
	pairing->entry_at[SIDE_INPUT] = address_index_new(pairing->entries);
	pair_routines(pairing);
	list_folds(pairing);
	future_wait(&indexing);
	return pairing;
}

void pairing_free(Pairing *pairing)
{
	for (Side side = 0; side < SIDE_COUNT; side++) {
		address_index_clear(&pairing->entry_at[side]);
		image_free(pairing->images[side]);
	}
	g_array_unref(pairing->functions);
	g_array_unref(pairing->entries);
	g_array_unref(pairing->moved);
	g_array_unref(pairing->folds);
	g_free(pairing->command_line);
	g_free(pairing);
}

const Entry *pairing_entry(const Pairing *pairing, Side side, uint64_t address)
{
	const uint64_t *found = address_index_last_until(&pairing->entry_at[side], address);
	if (!found || *found != address)
		return NULL;
	return side == SIDE_INPUT ? (const Entry *)found : ((const MovedEntry *)found)->entry;
}

static const FunctionPair *parent_of(const Pairing *pairing, const Routine *fragment)
{
	for (guint i = 0; i < pairing->functions->len; i++) {
		const FunctionPair *pair = pairing_function(pairing, i);
		if (pair->is_rewritten && pair->routines[SIDE_INPUT]->family == fragment->family)
			return pair;
	}
	return NULL;
}

const FunctionPair *pairing_function_at(const Pairing *pairing, Side side, uint64_t address)
{
	const Image *image = pairing->images[side];
	const Routine *routine = image_routine_at(image, address);
	if (!routine)
		return NULL;
	if (side == SIDE_INPUT)
		return pairing_function(pairing, image_routine_index(image, routine));

	const Entry *entry = pairing_entry(pairing, SIDE_OUTPUT, routine->address);
	if (entry)
		return pairing_function_at(pairing, SIDE_INPUT, entry->addresses[SIDE_INPUT]);
	return routine->is_fragment ? parent_of(pairing, routine) : NULL;
}

bool pairing_keeps_old_code(const Pairing *pairing, uint64_t address)
{
	return !is_in_new_text(pairing, address) &&
	       image_is_code(pairing->images[SIDE_OUTPUT], address);
}

bool pairing_has_flag(const Pairing *pairing, const char *name)
{
	bool is_on = false;
	size_t length = strlen(name);
	for (const char *at = pairing->command_line; (at = strstr(at, name)); at += length) {
		const char *rest = at + length;
		bool starts_word = at - pairing->command_line >= 2 && at[-1] == '-' &&
				   (at[-2] == '-' || at[-2] == ' ');
		if (starts_word && strchr(" =", *rest))
			is_on = !g_regex_match_simple("^=(0|false|none)\\b", rest,
						      G_REGEX_RAW | G_REGEX_CASELESS, 0);
	}
	return is_on;
}
