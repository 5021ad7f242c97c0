/* Folding has not made two addresses equal that the program can tell apart. */
#include <string.h>

#include "analysis/code/moves.h"
#include "analysis/code/references.h"
#include "analysis/code/slots.h"
#include "analysis/elf/mangling.h"
#include "analysis/verify/check.h"
#include "profiles/profile.h"

enum { MOST_NAMED = 1000 };

/* A function that shares its new address with another. */
typedef struct {
	uint64_t new_address, address;
	const FunctionPair *function;
	uint64_t compared_at; /* An instruction of the input, or 0. */
	bool is_taken;	      /* Elsewhere than in a vtable. */
	bool is_exported;
	bool is_virtual, is_named;
} Folded;

/* A word of a table that holds a folded function. */
typedef struct {
	uint64_t table, place;
	Folded *folded;
} Holding;

typedef struct {
	Comparison *comparison;
	const Image *input;
	GArray *folded;	      /* By the new address, then by the old. */
	GHashTable *named_by; /* The old address -> Folded. */
	GHashTable *held_in;  /* A slot of the GOT -> Folded. */
	AddressSet *sought;   /* The keys of both. */
	GArray *holdings;
	GArray *objects;
	unsigned error_count;
	Profile *profile; /* NULL until it is needed, and if there is none. */
} Identities;

static gpointer key_of(uint64_t address)
{
	return (gpointer)(uintptr_t)address;
}

static GArray *find_folded(const Pairing *pairing)
{
	GArray *all = g_array_new(FALSE, FALSE, sizeof(Folded));
	for (guint i = 0; i < pairing->functions->len; i++) {
		const FunctionPair *function = pairing_function(pairing, i);
		uint64_t address = function->routines[SIDE_INPUT]->address;
		const Entry *entry = pairing_entry(pairing, SIDE_INPUT, address);
		if (entry)
			g_array_append_vals(all,
					    &(Folded){entry->addresses[SIDE_OUTPUT], address,
						      .function = function},
					    1);
	}
	sort_by_address(all);

	guint kept = 0;
	Folded *each = (Folded *)all->data;
	for (guint i = 0; i < all->len; i++)
		if ((kept && each[kept - 1].new_address == each[i].new_address) ||
		    (i + 1 < all->len && each[i + 1].new_address == each[i].new_address))
			each[kept++] = each[i];
	return g_array_set_size(all, kept);
}

static const char *name_of(const Identities *identities, const Folded *folded)
{
	return image_symbol(identities->input, folded->function->routines[SIDE_INPUT]->symbol)
		->name;
}

/* Rust promises no function an address of its own, and its vtables have no symbols. */
static bool is_rust(const char *name)
{
	enum { HASH_DIGITS = 16 };
	const char *hash = g_str_has_prefix(name, "_ZN") ? g_strrstr(name, "17h") : NULL;
	return g_str_has_prefix(name, "_R") ||
	       (hash && strspn(hash + 3, "0123456789abcdef") == HASH_DIGITS &&
		hash[3 + HASH_DIGITS] == 'E');
}

/* Whether the language promises it an address of its own, and the program may rely on that. */
static bool has_identity(const Identities *identities, const Folded *folded)
{
	const Routine *routine = folded->function->routines[SIDE_INPUT];
	const char *name = name_of(identities, folded);
	return (folded->is_taken || folded->is_exported) && !folded->is_virtual &&
	       !routine->is_fragment &&
	       elf_symbol_is_function(image_symbol(identities->input, routine->symbol)) &&
	       !is_rust(name) && !symbol_is_structor(name);
}

/* Another module can take its address. */
static void read_exports(const Identities *identities)
{
	const GArray *symbols = identities->input->dynamic_symbols;
	for (guint i = 0; i < symbols->len; i++) {
		const ElfSymbol *entry = &g_array_index(symbols, ElfSymbol, i);
		Folded *folded = GELF_ST_TYPE(entry->symbol.st_info) == STT_FUNC &&
						 elf_symbol_is_function(entry)
					 ? g_hash_table_lookup(identities->named_by,
							       key_of(entry->symbol.st_value))
					 : NULL;
		if (folded)
			folded->is_exported = true;
	}
}

static void read_data_uses(Identities *identities)
{
	g_autoptr(GArray) slots = slots_read(identities->input);
	uint64_t run_start = 0, run_end = 0; /* Of adjacent pointers: a table without a symbol. */
	for (guint i = 0; i < slots->len; i++) {
		const PointerSlot *slot = &g_array_index(slots, PointerSlot, i);
		run_start = slot->place == run_end ? run_start : slot->place;
		run_end = slot->place + slot->size;
		if (slot->is_vague || !address_set_has(identities->sought, slot->target))
			continue;
		Folded *folded = g_hash_table_lookup(identities->named_by, key_of(slot->target));
		const Region *region = image_region_at(identities->input, slot->place);
		if (!folded || !region)
			continue;

		const DataObject *object = span_holding(identities->objects, slot->place);
		if (region_is_got(region)) {
			g_hash_table_insert(identities->held_in, key_of(slot->place), folded);
			address_set_add(identities->sought, slot->place);
		} else if (data_object_is_vtable(object) ||
			   strstr(region->section->name, "vtable")) {
			folded->is_virtual = true;
		} else if (region->section->header.sh_type == SHT_PROGBITS) {
			folded->is_taken = true;
			Holding holding = {object ? object->address : run_start, slot->place,
					   folded};
			if (!is_rust(name_of(identities, folded)))
				g_array_append_val(identities->holdings, holding);
		}
	}
}

static Folded *folded_in(const Identities *identities, Held held)
{
	if (held.kind == HELD_UNKNOWN || !address_set_has(identities->sought, held.value))
		return NULL;
	return g_hash_table_lookup(held.kind == HELD_LOADED ? identities->held_in
							    : identities->named_by,
				   key_of(held.value));
}

static void note_code_use(const Sweep *sweep, void *data)
{
	const Identities *identities = data;
	const Instruction *instruction = &sweep->instruction;

	if (instruction->kind >= INSTRUCTION_BRANCH)
		return;

	for (unsigned i = 0; i < instruction->read_count; i++) {
		Folded *folded = folded_in(identities, sweep->operands[i]);
		bool is_number = instruction->reads[i].reg == OPERAND_IMMEDIATE;
		if (!folded || (is_number && !identities->input->is_fixed))
			continue;
		folded->is_taken = true;
		if (!folded->compared_at && sweep_compares(sweep))
			folded->compared_at = instruction->address;
	}
	uint8_t written = instruction->write_count ? instruction->writes[0].reg : NO_REGISTER;
	Folded *made = written < REGISTER_LIMIT && instruction->kind != INSTRUCTION_COPY &&
				       sweep->registers[written].kind != HELD_PAGE
			       ? folded_in(identities, sweep->registers[written])
			       : NULL;
	if (made)
		made->is_taken = true;
}

static void report(Identities *identities, Folded *folded, const Folded *twin, uint64_t place,
		   const char *how)
{
	folded->is_named = true;
	if (identities->error_count++ >= MOST_NAMED)
		return;
	g_autofree char *where = image_is_code(identities->input, place)
					 ? image_describe_instruction(identities->input, place)
					 : NULL;
	Spot spot = {DEFECT_FOLDED_IDENTITY,
		     LEVEL_ERROR,
		     {where ? place : 0, 0},
		     folded->function,
		     {where, NULL}};
	comparison_report_at(identities->comparison, spot, "it now has the address of %s, and %s",
			     name_of(identities, twin), how);
}

/* A compiler compares a virtual function's address only to call it faster. */
static void report_compared(Identities *identities, Folded *group, guint count)
{
	Folded *taken[2] = {NULL, NULL};
	for (guint i = 0; i < count && !taken[1]; i++)
		if (group[i].is_taken && !group[i].is_virtual)
			taken[taken[0] != NULL] = &group[i];
	for (Folded *folded = group; taken[1] && folded < group + count; folded++) {
		if (!folded->compared_at || folded->is_virtual)
			continue;
		g_autofree char *user = image_describe(identities->input, folded->compared_at);
		g_autofree char *how = g_strdup_printf("%s compares a pointer with it", user);
		report(identities, folded, taken[folded == taken[0]], folded->compared_at, how);
	}
}

static int compare_holdings(gconstpointer left, gconstpointer right)
{
	const Holding *a = left, *b = right;
	int order = compare_leading_addresses(a, b);
	return order ? order : compare_leading_addresses(a->folded, b->folded);
}

/* Of those that one table holds, all but one are named: skipping them parts them all. */
static void report_tables(Identities *identities)
{
	g_array_sort(identities->holdings, compare_holdings);
	const Holding *kept = NULL;
	for (guint i = 0; i < identities->holdings->len; i++) {
		const Holding *holding = &g_array_index(identities->holdings, Holding, i);
		if (holding->folded->is_named)
			continue;
		if (!kept || compare_holdings(kept, holding))
			kept = holding;
		if (kept->folded == holding->folded)
			continue;
		const DataObject *object = span_holding(identities->objects, holding->place);
		g_autofree char *how =
			object ? g_strdup_printf("the table %s holds both", object->name)
			       : g_strdup("one table holds both");
		report(identities, holding->folded, kept->folded, holding->place, how);
	}
}

static guint group_size(const GArray *folded, guint first)
{
	const Folded *all = (const Folded *)folded->data;
	guint end = first + 1;
	while (end < folded->len && all[end].new_address == all[first].new_address)
		end++;
	return end - first;
}

static uint64_t samples_of(Identities *identities, const Folded *folded)
{
	const char *path = identities->comparison->request->profile;
	g_autofree char *name =
		image_routine_name(identities->input, folded->function->routines[SIDE_INPUT]);
	if (path && !identities->profile &&
	    (profile_format(path) == PROFILE_FDATA || profile_format(path) == PROFILE_YAML))
		identities->profile = profile_read(path, NULL);
	const ProfileFunction *profiled =
		identities->profile ? g_hash_table_lookup(identities->profile->functions, name)
				    : NULL;
	return profiled ? profiled->samples : 0;
}

/* A comparison can be anywhere. All but the hottest are named: skipping them parts them all. */
static void report_taken(Identities *identities, Folded *group, guint count)
{
	Folded *kept = NULL;
	for (Folded *folded = group; folded < group + count; folded++)
		if (!folded->is_named && has_identity(identities, folded) &&
		    (!kept || samples_of(identities, folded) > samples_of(identities, kept)))
			kept = folded;
	for (Folded *folded = group; kept && folded < group + count; folded++)
		if (folded != kept && !folded->is_named && has_identity(identities, folded))
			report(identities, folded, kept, 0,
			       folded->is_taken && kept->is_taken
				       ? "the program takes the address of both"
				       : "another module can take the address of both");
}

static void warn_of_the_rest(const Identities *identities)
{
	const Folded *example[2] = {NULL, NULL};
	unsigned total = 0;
	for (guint i = 0, count = 0; i < identities->folded->len; i += count) {
		const Folded *group = &g_array_index(identities->folded, Folded, i), *first = NULL;
		unsigned taken = 0;
		count = group_size(identities->folded, i);
		for (const Folded *folded = group; folded < group + count; folded++) {
			if (folded->is_named || !has_identity(identities, folded))
				continue;
			if (!taken++)
				first = folded;
			else if (!example[0])
				memcpy(example, (const Folded *[]){first, folded}, sizeof example);
		}
		total += taken > 1 ? taken : 0;
	}
	if (example[0])
		comparison_report(
			identities->comparison, DEFECT_FOLDED_IDENTITY, LEVEL_WARNING,
			"%u functions whose addresses are taken now share them, such as %s "
			"and %s; nothing was seen to tell them apart",
			total, name_of(identities, example[0]), name_of(identities, example[1]));
}

bool check_identity(Comparison *comparison, GError **error G_GNUC_UNUSED)
{
	const Image *input = comparison->pairing->images[SIDE_INPUT];
	g_autoptr(GArray) folded = find_folded(comparison->pairing);
	if (!folded->len)
		return true;
	g_autoptr(GHashTable) named_by = g_hash_table_new(NULL, NULL);
	g_autoptr(GHashTable) held_in = g_hash_table_new(NULL, NULL);
	g_autoptr(AddressSet) sought = address_set_new();
	g_autoptr(GArray) holdings = g_array_new(FALSE, FALSE, sizeof(Holding));
	g_autoptr(GArray) objects = data_objects_read(input);
	Identities identities = {comparison, input,    folded,	named_by, held_in,
				 sought,     holdings, objects, 0,	  NULL};
	for (guint i = 0; i < folded->len; i++) {
		Folded *each = &g_array_index(folded, Folded, i);
		g_hash_table_insert(named_by, key_of(each->address), each);
		address_set_add(sought, each->address);
	}

	read_exports(&identities);
	read_data_uses(&identities);
	sweep_users(input, sought, note_code_use, &identities);

	for (guint i = 0, count = 0; i < folded->len; i += count) {
		count = group_size(folded, i);
		report_compared(&identities, &g_array_index(folded, Folded, i), count);
	}
	report_tables(&identities);
	bool is_allowed = comparison->request->accepts_folding;
	for (guint i = 0, count = 0; !is_allowed && i < folded->len; i += count) {
		count = group_size(folded, i);
		report_taken(&identities, &g_array_index(folded, Folded, i), count);
	}
	g_clear_pointer(&identities.profile, profile_free);
	if (identities.error_count > MOST_NAMED)
		comparison_report(comparison, DEFECT_FOLDED_IDENTITY, LEVEL_ERROR,
				  "%u more folded functions can be told apart",
				  identities.error_count - MOST_NAMED);
	warn_of_the_rest(&identities);
	return true;
}
