#include "analysis/prove/layout.h"

#include <string.h>

#include "analysis/code/slots.h"
#include "analysis/prove/addresses.h"
#include "analysis/prove/visits.h"

static const char has_moved[] = "its code has moved, though a jump goes by distances in it";

static bool hold_the_same(Walk *walk, Match place, unsigned size)
{
	Pair pair = {.walk = walk};
	Value before, after;
	if (!address_holds(&pair, SIDE_INPUT, place.addresses[SIDE_INPUT], size, &before) ||
	    !address_holds(&pair, SIDE_OUTPUT, place.addresses[SIDE_OUTPUT], size, &after))
		return false;
	walk_let_escape(walk, SIDE_OUTPUT, after);
	return values_agree(before, after);
}

/* No relocation marks a distance within one section. It counts from its own word, or from the
 * label. */
static void check_distance(Walk *walk, Match label, uint64_t place, unsigned size)
{
	const uint8_t *bytes = image_bytes(walk_image(walk, SIDE_INPUT), place, size);
	uint64_t shift = label.addresses[SIDE_OUTPUT] - label.addresses[SIDE_INPUT];
	const uint64_t origins[] = {place, label.addresses[SIDE_INPUT]};
	for (size_t i = 0; bytes && place % size == 0 && i < G_N_ELEMENTS(origins); i++) {
		const Entry *entry = pairing_entry(walk->pairing, SIDE_INPUT,
						   origins[i] + field_value(bytes, size, true));
		if (entry && field_value(bytes, size, true) &&
		    entry->addresses[SIDE_OUTPUT] - entry->addresses[SIDE_INPUT] != shift)
			walk_refute(walk, TOPIC_CODE, label,
				    "a word among its code holds the distance to a function, and "
				    "that has changed");
	}
}

void layout_compare_island(Walk *walk, Match label, const Span *island, bool is_added_to)
{
	uint64_t shift = label.addresses[SIDE_OUTPUT] - label.addresses[SIDE_INPUT],
		 end = island->address + island->size;
	for (uint64_t at = island->address, step = 0; at < end && !walk->is_stopped; at += step) {
		step = at % WHOLE || end - at < WHOLE ? 1 : WHOLE;
		if (!hold_the_same(walk, (Match){{at, at + shift}}, (unsigned)step))
			walk_refute(walk, TOPIC_CODE, label, "the data among its code differs");
	}
	for (uint64_t at = island->address; is_added_to && at < end; at += 4)
		check_distance(walk, label, at, 4);
}

static uint64_t shift_of(const Walk *walk)
{
	return walk_routine(walk, SIDE_OUTPUT)->address - walk_routine(walk, SIDE_INPUT)->address;
}

void layout_require_rigid(Walk *walk, Match label)
{
	walk->is_rigid = true;
	if (!walk_owns(walk, SIDE_INPUT, label.addresses[SIDE_INPUT]))
		walk_give_up(walk, "it computes with a label of another function");
	else if (label.addresses[SIDE_OUTPUT] - label.addresses[SIDE_INPUT] != shift_of(walk))
		walk_refute(walk, TOPIC_CODE, label, "%s", has_moved);
}

/* A linker and BOLT spell an address in several ways. The walk has compared what they give. */
static bool makes_address(const Instruction *instruction)
{
	return instruction->kind == INSTRUCTION_NOTHING || instruction->kind == INSTRUCTION_PAGE ||
	       instruction->kind == INSTRUCTION_ADDRESS || instruction->kind == INSTRUCTION_LOAD;
}

static bool is_counterpart(const Walk *walk, const Instruction *before, const Instruction *after)
{
	const Image *input = walk_image(walk, SIDE_INPUT), *output = walk_image(walk, SIDE_OUTPUT);
	const uint8_t *bytes[] = {image_bytes(input, before->address, before->length),
				  image_bytes(output, after->address, after->length)};
	if (before->length != after->length)
		return false;
	if (!memcmp(bytes[SIDE_INPUT], bytes[SIDE_OUTPUT], before->length))
		return true;
	if (!visits_have(walk, SIDE_INPUT, before->address) ||
	    !visits_have(walk, SIDE_OUTPUT, after->address))
		return before->kind == INSTRUCTION_NOTHING && after->kind == INSTRUCTION_NOTHING;
	if (before->target)
		return before->kind == after->kind && before->is_inverted == after->is_inverted &&
		       (before->kind == INSTRUCTION_CALL ||
			!walk_owns(walk, SIDE_INPUT, before->target) ||
			after->target - before->target == shift_of(walk));
	if (makes_address(before) && makes_address(after) && !walk->machine->return_address_size)
		return true;
	return before->kind == after->kind &&
	       instruction_reads(before) == instruction_reads(after) &&
	       instruction_writes(before) == instruction_writes(after) &&
	       (before->load.is_relative || before->store.is_relative ||
		image_relocation_in(input, before->address, before->length));
}

static void check_table(Walk *walk, const Label *label)
{
	JumpTable table;
	if (!jump_tables_find(walk->tables, SIDE_INPUT, label->place.addresses[SIDE_INPUT], &table))
		return;
	JumpTable copy = {label->place.addresses[SIDE_OUTPUT], table.kind};
	for (unsigned i = 0; i < jump_tables_count(walk->tables, table); i++) {
		Match target = {{jump_tables_target(walk->tables, SIDE_INPUT, table, i),
				 jump_tables_target(walk->tables, SIDE_OUTPUT, copy, i)}};
		if (target.addresses[SIDE_INPUT])
			layout_require_rigid(walk, target);
	}
}

/* The other end of a distance may be any label that has been in memory. */
static void check_measured_labels(Walk *walk)
{
	for (guint i = 0; i < walk->labels->len; i++) {
		const Label *label = walk_label(walk, i);
		if (label->has_escaped && label->is_table)
			check_table(walk, label);
		else if (label->has_escaped &&
			 walk_owns(walk, SIDE_INPUT, label->place.addresses[SIDE_INPUT]))
			layout_require_rigid(walk, label->place);
	}
}

void layout_check_rigid(Walk *walk)
{
	if (walk->measures_distances)
		check_measured_labels(walk);
	const Routine *own = walk_routine(walk, SIDE_INPUT);
	for (uint64_t at = own->address; at - own->address < own->size && !walk->is_stopped;) {
		Match place = {{at, at + shift_of(walk)}};
		const Span *island = span_holding(walk_image(walk, SIDE_INPUT)->islands, at);
		const Instruction *before = island ? NULL : walk_instruction(walk, SIDE_INPUT, at);
		const Instruction *after =
			before ? walk_instruction(walk, SIDE_OUTPUT, place.addresses[SIDE_OUTPUT])
			       : NULL;
		bool is_padding =
			before && before->kind == INSTRUCTION_NOTHING &&
			!walk_owns(walk, SIDE_INPUT,
				   code_reader_past_padding(walk->readers[SIDE_INPUT], at));
		if (!island && !is_padding &&
		    (before ? !after || !is_counterpart(walk, before, after)
			    : !hold_the_same(walk, place, 1)))
			walk_refute(walk, TOPIC_CODE, place, "%s", has_moved);
		at = island   ? island->address + island->size
		     : before ? instruction_end(before)
			      : at + 1;
	}
}
