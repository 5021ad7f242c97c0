#include "analysis/prove/addresses.h"

#include "analysis/code/slots.h"
#include "analysis/prove/rules/leftovers.h"

enum { SCALE_IN_NAME = 0x100, PAGE_SIZE = 4096 };

guint address_add_label(Walk *walk, Match place, bool is_table)
{
	gpointer key = GSIZE_TO_POINTER(
		hash_pair(place.addresses[SIDE_INPUT], place.addresses[SIDE_OUTPUT]));
	guint number = GPOINTER_TO_UINT(g_hash_table_lookup(walk->label_indexes, key));
	if (!number) {
		g_array_append_vals(walk->labels, &(Label){place, .is_table = is_table}, 1);
		g_hash_table_insert(walk->label_indexes, key,
				    GUINT_TO_POINTER(number = walk->labels->len));
	}
	return number - 1;
}

/* The output names them in the input's order. That is a guess, which each use of one then tests. */
static const Value *partner_of(Pair *pair, Form form, uint64_t address)
{
	const Run *input = &pair->runs[SIDE_INPUT];
	Run *output = &pair->runs[SIDE_OUTPUT];
	uint8_t *taken = form == FORM_LABEL ? &output->labels_taken : &output->tables_taken;
	const Value *found = NULL;
	unsigned seen = 0;
	for (unsigned i = 0; i < input->named_count; i++) {
		if (value_form(input->named[i]) != form)
			continue;
		if (form == FORM_TABLE && input->named[i].offset == address) {
			++*taken;
			return &input->named[i];
		}
		if (seen++ <= *taken)
			found = &input->named[i];
	}
	if (seen <= *taken && pair_input_may_go_on(pair))
		output->must_wait = true;
	else
		++*taken;
	return found;
}

static Value sided_value(Pair *pair, Side side, Form form, uint64_t address)
{
	Run *input = &pair->runs[SIDE_INPUT];
	Value value = value_of_form(form, hash_pair(address, SIDE_INPUT), address);
	if (walk_image(pair->walk, SIDE_INPUT)->is_fixed && address <= UINT32_MAX)
		value.base |= VALUE_NARROW;
	if (side == SIDE_INPUT) {
		if (input->named_count < MOST_NAMED)
			input->named[input->named_count++] = value;
		else
			pair->walk->doubt = "it names more labels at once than are followed";
		return value;
	}
	const Value *partner = partner_of(pair, form, address);
	if (pair->runs[SIDE_OUTPUT].must_wait)
		return value_unknown(0, WHOLE);
	Match place = {{partner ? partner->offset : 0, address}};
	if (!partner)
		value.base ^= UINT64_C(1) << 62;
	return (Value){partner ? partner->base : value.base,
		       address_add_label(pair->walk, place, form == FORM_TABLE)};
}

/* Whether it is in a function that BOLT left alone, or in the linker's code. */
static bool has_stayed(const Walk *walk, Side side, uint64_t address)
{
	const Pairing *pairing = walk->pairing;
	const FunctionPair *function = pairing_function_at(pairing, SIDE_INPUT, address);
	const Region *region = image_region_at(walk_image(walk, SIDE_INPUT), address);
	if (side == SIDE_OUTPUT && !pairing_keeps_old_code(pairing, address))
		return false;
	if (function && !function->is_rewritten)
		return function->routines[SIDE_OUTPUT];
	return !function && region && strstr(region->section->name, "plt");
}

static Value code_value(Pair *pair, Side side, uint64_t address)
{
	const Walk *walk = pair->walk;
	const Entry *entry = pairing_entry(walk->pairing, side, address);
	if (entry)
		return walk_address(walk, entry->addresses[SIDE_OUTPUT]);
	bool is_old_entry = side == SIDE_OUTPUT &&
			    pairing_entry(walk->pairing, SIDE_INPUT, address) &&
			    pairing_keeps_old_code(walk->pairing, address);
	return is_old_entry || has_stayed(walk, side, address)
		       ? walk_address(walk, address)
		       : sided_value(pair, side, FORM_LABEL, address);
}

static bool is_known_number(const Walk *walk, uint64_t number)
{
	for (guint i = 0; i < walk->numbers->len; i++)
		if (g_array_index(walk->numbers, uint64_t, i) == number)
			return true;
	return false;
}

/* A number that no relocation names must stay as it is. With none kept, it may yet be a label. */
static bool is_mere_number(Walk *walk, Side side, uint64_t number, const Instruction *instruction)
{
	const Image *input = walk_image(walk, SIDE_INPUT);
	if (side == SIDE_OUTPUT)
		return is_known_number(walk, number);
	if (image_is_code(input, number) &&
	    image_relocation_in(input, instruction->address, instruction->length))
		return false;
	if (!is_known_number(walk, number))
		g_array_append_val(walk->numbers, number);
	if (walk_owns(walk, SIDE_INPUT, number) &&
	    !pairing_entry(walk->pairing, SIDE_INPUT, number) &&
	    !image_region_at(input, number)->relocations && instruction->kind <= INSTRUCTION_STORE)
		walk_label(walk, address_add_label(walk, (Match){{number, number}}, false))
			->has_escaped = true;
	return true;
}

Value address_value(Pair *pair, Side side, uint64_t number, const Instruction *instruction)
{
	Walk *walk = pair->walk;
	const Image *input = walk_image(walk, SIDE_INPUT), *output = walk_image(walk, SIDE_OUTPUT);
	if (instruction &&
	    (!input->is_fixed || number < input->start || number >= MAX(input->end, output->end)))
		return value_constant(number);

	bool is_code = image_is_code(walk_image(walk, side), number);
	if (instruction && (is_code || (side == SIDE_INPUT && image_is_code(output, number))) &&
	    is_mere_number(walk, side, number, instruction))
		return value_constant(number);
	if (is_code)
		return code_value(pair, side, number);

	JumpTable table;
	return jump_tables_find(walk->tables, SIDE_INPUT, number, &table) ||
			       jump_tables_find(walk->tables, SIDE_OUTPUT, number, &table)
		       ? sided_value(pair, side, FORM_TABLE, number)
		       : walk_address(walk, walk->moves && side == SIDE_INPUT
						    ? moves_forward(walk->moves, number)
						    : number);
}

static bool page_has(const Image *image, uint64_t page, bool wants_code)
{
	for (guint i = 0; i < image->regions->len; i++) {
		const Region *region = &g_array_index(image->regions, Region, i);
		if (region->is_code == wants_code && region->address < page + PAGE_SIZE &&
		    page < region->address + region->size)
			return true;
	}
	return false;
}

/* The output has them in the input's order. That is a guess, which each use then tests. */
static bool is_upper_number(Pair *pair, Side side, const Instruction *instruction)
{
	const Image *image = walk_image(pair->walk, side);
	uint64_t upper = (uint64_t)instruction->immediate;
	Run *input = &pair->runs[SIDE_INPUT];
	if (!image->is_fixed || upper + PAGE_SIZE < image->start ||
	    upper > MAX(image->end, walk_image(pair->walk, SIDE_OUTPUT)->end) + PAGE_SIZE)
		return true;
	if (side == SIDE_OUTPUT) {
		unsigned turn = pair->runs[side].upper_count++;
		return turn < input->upper_count && (input->upper_numbers >> turn % 64 & 1);
	}
	bool is_number = image_region_at(image, instruction->address)->relocations
				 ? !image_relocation_of_role(image, instruction->address,
							     RELOCATION_HIGH_BITS)
				 : !page_has(image, upper - PAGE_SIZE / 2, false);
	input->upper_numbers |= (uint64_t)is_number << input->upper_count++ % 64;
	return is_number;
}

/* A page of data is where it was. What any other means shows when the rest is added. */
Value address_of_page(Pair *pair, Side side, const Instruction *instruction)
{
	Walk *walk = pair->walk;
	uint64_t page = (uint64_t)instruction->immediate;
	if (instruction->page == PAGE_OR_NUMBER && is_upper_number(pair, side, instruction))
		return value_constant(page);
	if (instruction->page == PAGE_ALIGNED &&
	    !page_has(walk_image(walk, SIDE_INPUT), page, true) &&
	    !page_has(walk_image(walk, SIDE_OUTPUT), page, true))
		return walk_address(walk, page);
	return leftover_of(value_of_form(FORM_PAGE, 0, page));
}

Value address_of_destination(Pair *pair, Side side, uint64_t address)
{
	const Entry *entry = pairing_entry(pair->walk->pairing, side, address);
	return entry ? walk_address(pair->walk, entry->addresses[SIDE_OUTPUT])
		     : address_value(pair, side, address, NULL);
}

bool address_of_data(Pair *pair, Side side, Value own, Value distance, Value *sum)
{
	const Walk *walk = pair->walk;
	bool is_start = walk_is_address(walk, own) &&
			own.offset == walk_routine(walk, SIDE_OUTPUT)->address;
	if (!value_is_constant(distance) || (!is_start && value_form(own) != FORM_LABEL))
		return false;
	uint64_t address =
		(is_start ? walk_routine(walk, side)->address : address_of_sided(walk, side, own)) +
		distance.offset;
	const Region *region = image_region_at(walk_image(walk, side), address);
	*sum = walk_address(walk, address);
	return region && region_is_got(region);
}

bool address_holds(Pair *pair, Side side, uint64_t address, unsigned size, Value *value)
{
	const Image *image = walk_image(pair->walk, side);
	const uint8_t *bytes = image_bytes(image, address, size);
	uint64_t digest = size;
	if (size == WHOLE && image_pointer_at(image, address, &digest) &&
	    (!image->is_fixed || image_region_at(image, digest))) {
		*value = address_value(pair, side, digest, NULL);
		return true;
	}

	const DynamicRelocation *relocation = image_dynamic_relocation(image, address);
	digest = relocation ? hash_pair(relocation->symbol, (uint64_t)relocation->addend) : size;
	for (unsigned i = 0; bytes && i < size; i++)
		digest = hash_pair(digest, bytes[i]);
	*value = value_unknown(digest, size);
	return bytes != NULL;
}

/* The scale is added to the name, and a load takes its size off again: both forms of a table agree.
 */
Value address_of_element(Value table, Value index, unsigned scale)
{
	uint64_t name = hash_pair(value_name(table), value_key(index));
	return value_of_form(FORM_ELEMENT, name + (uint64_t)g_bit_storage(scale) * SCALE_IN_NAME,
			     table.offset);
}

Value address_load_element(Value element, unsigned size)
{
	uint64_t name = value_name(element) - (uint64_t)g_bit_storage(size) * SCALE_IN_NAME;
	Value entry =
		value_of_form(size == WHOLE ? FORM_TARGET : FORM_SHORT_ENTRY, name, element.offset);
	entry.base |= size == WHOLE ? 0 : VALUE_NARROW;
	return entry;
}

void address_note_data(Walk *walk, Side side, Value address)
{
	if (side == SIDE_OUTPUT && value_form(address) >= FORM_TABLE)
		walk_label(walk, address.offset)->is_read_as_data = true;
}

void address_note_offset(Walk *walk, Side side, Value table, uint64_t offset)
{
	JumpTable found;
	if (side == SIDE_OUTPUT &&
	    (value_form(table) != FORM_TABLE ||
	     !jump_tables_find(walk->tables, SIDE_INPUT,
			       walk_label(walk, table.offset)->place.addresses[SIDE_INPUT],
			       &found) ||
	     offset / (found.kind == ENTRY_ADDRESS ? WHOLE : 4) >=
		     jump_tables_count(walk->tables, found)))
		address_note_data(walk, side, table);
}

void address_check_island(Walk *walk, Side side, Value label, int64_t offset)
{
	const Span *island = side == SIDE_INPUT
				     ? span_holding(walk_image(walk, side)->islands, label.offset)
				     : NULL;
	if (island && label.offset + (uint64_t)offset - island->address > island->size)
		walk_give_up(walk, "it reaches from some data among its code to outside that");
}
