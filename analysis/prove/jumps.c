#include "analysis/prove/jumps.h"

#include "analysis/prove/addresses.h"
#include "analysis/prove/agenda.h"
#include "analysis/prove/rules/leftovers.h"
#include "analysis/prove/rules/tracking.h"
#include "analysis/prove/visits.h"

static uint8_t landing_at(const Walk *walk, Side side, Match place)
{
	const Instruction *instruction = walk_instruction(walk, side, place.addresses[side]);
	return instruction ? instruction->landing : 0;
}

void jumps_check_landing(Walk *walk, Match place, const char *transfer)
{
	uint8_t before = landing_at(walk, SIDE_INPUT, place);
	if (before && (before & ~landing_at(walk, SIDE_OUTPUT, place)) &&
	    !walk->pairing->is_instrumented)
		walk_refute(walk, TOPIC_HARDENING, place, "an indirect %s can no longer land here",
			    transfer);
}

static guint new_group(Walk *walk)
{
	g_array_append_vals(walk->groups,
			    &(Group){.targets = g_array_new(FALSE, FALSE, sizeof(Match))}, 1);
	return walk->groups->len;
}

static bool add_target(Walk *walk, guint group, Match target)
{
	GArray *targets = walk_group(walk, group)->targets;
	gpointer key = GSIZE_TO_POINTER(hash_pair(hash_pair(target.addresses[SIDE_INPUT], group),
						  target.addresses[SIDE_OUTPUT]));
	if (!g_hash_table_add(walk->label_indexes, key))
		return false;
	g_array_append_val(targets, target);
	jumps_check_landing(walk, target, "jump");
	return true;
}

static bool add_table(Walk *walk, guint group, const JumpTable tables[SIDE_COUNT], Match jump)
{
	unsigned count = jump_tables_count(walk->tables, tables[SIDE_INPUT]);
	bool has_new = false;
	walk->work_left -= count;
	for (unsigned i = 0; i < count && !walk->is_stopped; i++) {
		Match target = {
			{jump_tables_target(walk->tables, SIDE_INPUT, tables[SIDE_INPUT], i),
			 jump_tables_target(walk->tables, SIDE_OUTPUT, tables[SIDE_OUTPUT], i)}};
		if (!target.addresses[SIDE_INPUT])
			continue;
		if (image_is_code(walk_image(walk, SIDE_OUTPUT), target.addresses[SIDE_OUTPUT]))
			has_new |= add_target(walk, group, target);
		else
			walk_refute(walk, TOPIC_CODE, jump,
				    "entry %u of its jump table is not in code", i);
	}
	return has_new;
}

static bool read_table(const Walk *walk, Side side, Value target, JumpTable *table)
{
	Form form = value_form(target);
	bool is_short = walk->machine->has_short_tables
				? form == FORM_DISTANCE
				: form == FORM_SHORT_ENTRY && side == SIDE_OUTPUT;
	if (form != FORM_TARGET && form != FORM_RELATIVE_TARGET && !is_short)
		return false;
	*table = (JumpTable){address_of_sided(walk, side, target), form == FORM_TARGET
									   ? ENTRY_ADDRESS
								   : is_short ? ENTRY_SHORT_ADDRESS
									      : ENTRY_DISTANCE};
	return true;
}

static bool is_in_rewritten_code(const Walk *walk, uint64_t address)
{
	const FunctionPair *function = pairing_function_at(walk->pairing, SIDE_INPUT, address);
	return function && function->is_rewritten;
}

/* -jt-footprint-reduction gives the output's table entries of another kind. */
bool jumps_stay_inside(Pair *pair)
{
	const Walk *walk = pair->walk;
	const Event *input = pair_event(pair, SIDE_INPUT), *output = pair_event(pair, SIDE_OUTPUT);
	JumpTable tables[SIDE_COUNT];
	if (input->kind != EVENT_JUMP || input->destination || output->destination)
		return false;
	if (read_table(walk, SIDE_INPUT, input->place, &tables[SIDE_INPUT]) &&
	    read_table(walk, SIDE_OUTPUT, output->place, &tables[SIDE_OUTPUT]))
		return value_name(input->place) == value_name(output->place) &&
		       jump_tables_count(walk->tables, tables[SIDE_INPUT]);
	if (!values_agree(input->place, output->place))
		return false;
	if (value_is_constant(input->place))
		return walk_owns(walk, SIDE_INPUT, input->place.offset) &&
		       !pairing_entry(walk->pairing, SIDE_OUTPUT, input->place.offset);
	return value_form(input->place) == FORM_LABEL ||
	       (value_form(input->place) == FORM_FROM_LABEL &&
		is_in_rewritten_code(walk, input->place.offset));
}

static GHashTable *list_branch_targets(const Walk *walk)
{
	const Routine *own = walk_routine(walk, SIDE_INPUT);
	GHashTable *targets = g_hash_table_new(NULL, NULL);
	for (uint64_t at = own->address; at - own->address < own->size;) {
		const Instruction *instruction = walk_instruction(walk, SIDE_INPUT, at);
		if (instruction && instruction->target)
			g_hash_table_add(targets, GSIZE_TO_POINTER(instruction->target));
		at += instruction ? instruction->length : 1;
	}
	return targets;
}

/* A no-op that has a relocation was an instruction before the linker relaxed it. */
static bool is_between_blocks(const Walk *walk, const Instruction *instruction)
{
	return !instruction ||
	       (instruction->kind == INSTRUCTION_NOTHING && !instruction->landing &&
		!image_relocation_of_role(walk_image(walk, SIDE_INPUT), instruction->address,
					  RELOCATION_HIGH_BITS));
}

/* A block that a branch leads to may need that path's registers, so it waits until nothing else is
 * left. */
static bool add_rigid_targets(Walk *walk, bool is_last_resort)
{
	const Routine *own = walk_routine(walk, SIDE_INPUT);
	uint64_t shift = walk_routine(walk, SIDE_OUTPUT)->address - own->address;
	g_autoptr(GHashTable) branched_to = is_last_resort ? NULL : list_branch_targets(walk);
	bool is_cut_off = false;
	for (uint64_t at = own->address; at - own->address < own->size;) {
		const Span *island = span_holding(walk_image(walk, SIDE_INPUT)->islands, at);
		const Instruction *instruction =
			island ? NULL : walk_instruction(walk, SIDE_INPUT, at);
		bool is_padding = is_between_blocks(walk, instruction);
		bool is_wanted = is_cut_off && !is_padding &&
				 !(is_last_resort ? visits_have(walk, SIDE_INPUT, at)
						  : g_hash_table_contains(branched_to,
									  GSIZE_TO_POINTER(at)));
		if (is_wanted && add_target(walk, walk->jumps.rigid, (Match){{at, at + shift}}) &&
		    is_last_resort)
			return true;
		is_cut_off = is_padding ? is_cut_off : !instruction_falls_through(instruction);
		at = island	   ? island->address + island->size
		     : instruction ? instruction_end(instruction)
				   : at + 1;
	}
	return false;
}

/* A jump by distances may go to any instruction. The layout is checked to be the same. */
static guint rigid_group(Pair *pair)
{
	Walk *walk = pair->walk;
	if (!walk_owns(walk, SIDE_INPUT, pair_event(pair, SIDE_INPUT)->place.offset))
		return walk_give_up(
			walk, "it leads into another function, to a jump that goes by distances");
	for (RegisterSet left = pair->state->held; left;) {
		unsigned reg = register_take(&left);
		Value *values = pair->state->registers[reg];
		if (!state_agrees_on(pair->state, reg) && !leftovers_have(pair->state, reg))
			return walk_give_up(walk,
					    "a register differs at a jump that goes by distances");
		/* Blocks that the jump never reaches are entered too. They must not read through
		 * its label. */
		if (value_form(values[SIDE_INPUT]) == FORM_LABEL &&
		    state_agrees_on(pair->state, reg) &&
		    walk_label(walk, values[SIDE_OUTPUT].offset)->has_distance)
			for (Side side = 0; side < SIDE_COUNT; side++)
				values[side] =
					value_of_form(FORM_FROM_LABEL, value_name(values[side]),
						      values[side].offset);
	}
	if (walk->jumps.rigid)
		return walk->jumps.rigid;

	walk->jumps.rigid = new_group(walk);
	add_rigid_targets(walk, false);
	return walk->jumps.rigid;
}

static guint group_of(Pair *pair)
{
	Walk *walk = pair->walk;
	Value before = pair_event(pair, SIDE_INPUT)->place,
	      after = pair_event(pair, SIDE_OUTPUT)->place;
	if (value_form(before) == FORM_FROM_LABEL)
		return rigid_group(pair);
	uint64_t index =
		value_is_sided(after)
			? after.offset
			: address_add_label(walk, (Match){{after.offset, after.offset}}, false);
	JumpTable tables[SIDE_COUNT];
	bool is_table = read_table(walk, SIDE_INPUT, before, &tables[SIDE_INPUT]) &&
			read_table(walk, SIDE_OUTPUT, after, &tables[SIDE_OUTPUT]);
	Label *label = walk_label(walk, index);
	g_assert(!is_table || label->place.addresses[SIDE_INPUT] == before.offset);
	uint8_t kinds =
		is_table ? (uint8_t)(tables[SIDE_INPUT].kind << 4 | tables[SIDE_OUTPUT].kind) : 0;
	if (label->group)
		return label->entry_kinds == kinds
			       ? label->group
			       : walk_give_up(walk, "it reads one jump table in two ways");

	label->entry_kinds = kinds;
	guint group = label->group = new_group(walk);
	if (is_table)
		add_table(walk, group, tables, pair_place(pair));
	else
		add_target(walk, group, label->place);
	return group;
}

static void reach_group(Pair *pair, guint group)
{
	if (pair->walk->is_first_visit)
		g_array_append_vals(pair->walk->proof.flow.jumps,
				    &(Edge){pair_place(pair), group - 1}, 1);
	agenda_reach_group(pair->walk, pair->state, group);
}

/* Where the registers are the same, any further entry is proved as a label or a function. */
static void check_end_of_table(Pair *pair)
{
	Walk *walk = pair->walk;
	JumpTable table;
	bool differs = false;
	for (RegisterSet left = pair->state->held; left && !differs;) {
		unsigned reg = register_take(&left);
		differs = !state_agrees_on(pair->state, reg) && !leftovers_have(pair->state, reg);
	}
	if (differs && read_table(walk, SIDE_INPUT, pair_event(pair, SIDE_INPUT)->place, &table) &&
	    jump_tables_may_go_on(walk->tables, table,
				  !walk_has_frame(walk, pair->state, SIDE_INPUT)))
		walk_give_up(walk,
			     "a register differs at a jump whose table may have more entries");
}

void jumps_follow_inside(Pair *pair)
{
	Walk *walk = pair->walk;
	guint group = group_of(pair);
	if (!group)
		return;
	tracking_check(pair, walk_group(walk, group)->targets);
	walk->jumps.has_frame[walk_has_frame(walk, pair->state, SIDE_INPUT)] = true;
	/* The two kinds of table are read by other instructions. */
	if (value_form(pair_event(pair, SIDE_INPUT)->place) !=
	    value_form(pair_event(pair, SIDE_OUTPUT)->place))
		leftovers_mark(pair->state, SIDE_INPUT, walk->machine->flags);
	for (RegisterSet left = pair->state->held; left;) {
		unsigned reg = register_take(&left);
		for (Side side = 0; side < SIDE_COUNT && !state_agrees_on(pair->state, reg); side++)
			if (value_form(pair->state->registers[reg][side]) >= FORM_TABLE)
				leftovers_mark(pair->state, side, register_bit(reg));
	}
	check_end_of_table(pair);
	reach_group(pair, group);
}

void jumps_follow_open(Pair *pair)
{
	Walk *walk = pair->walk;
	const Event *jump = pair_event(pair, SIDE_INPUT);
	const Routine *routine = image_routine_at(walk_image(walk, SIDE_INPUT), jump->address);
	if (!routine || routine->family != walk_routine(walk, SIDE_INPUT)->family ||
	    walk_is_address(walk, jump->place))
		return;
	bool has_frame = walk_has_frame(walk, pair->state, SIDE_INPUT);
	walk_let_escape(walk, SIDE_OUTPUT, pair_event(pair, SIDE_OUTPUT)->place);
	walk->jumps.open_jump = pair_place(pair);
	walk->jumps.is_computed[has_frame] |=
		(jump->place.base & VALUE_COMPUTED) || jump->place.offset;
	if (!walk->jumps.open[has_frame])
		walk->jumps.open[has_frame] = new_group(walk);
	reach_group(pair, walk->jumps.open[has_frame]);
}

/* With no frame it is a tail call, if the function has a frame at its other indirect jumps. */
static bool may_stay(const Walk *walk, bool has_frame)
{
	return walk->jumps.open[has_frame] &&
	       (has_frame || walk->jumps.has_frame[false] ||
		!(walk->jumps.has_frame[true] || walk->jumps.open[true]));
}

bool jumps_have_open_targets(const Walk *walk)
{
	return may_stay(walk, false) || may_stay(walk, true);
}

static bool add_escaped(Walk *walk, guint group, guint index)
{
	Label label = *walk_label(walk, index);
	JumpTable tables[SIDE_COUNT];
	uint64_t address = label.place.addresses[SIDE_INPUT];
	if (!label.is_table)
		return walk_owns(walk, SIDE_INPUT, address) &&
		       !span_holding(walk_image(walk, SIDE_INPUT)->islands, address) &&
		       add_target(walk, group, label.place);
	if (!jump_tables_find(walk->tables, SIDE_INPUT, address, &tables[SIDE_INPUT]))
		return false;
	tables[SIDE_OUTPUT] =
		(JumpTable){label.place.addresses[SIDE_OUTPUT],
			    label.group ? label.entry_kinds & 0xf : tables[SIDE_INPUT].kind};
	walk_label(walk, index)->is_followed = true;
	return add_table(walk, group, tables, walk->jumps.open_jump);
}

bool jumps_add_open_targets(Walk *walk)
{
	bool has_any = walk->jumps.rigid && add_rigid_targets(walk, true);
	if (has_any)
		agenda_revisit_group(walk, walk->jumps.rigid);
	for (unsigned has_frame = 0; has_frame < 2; has_frame++) {
		guint group = walk->jumps.open[has_frame];
		bool has_new = false;
		for (guint i = 0; may_stay(walk, has_frame) && i < walk->labels->len; i++)
			if (walk_label(walk, i)->has_escaped &&
			    walk_label(walk, i)->place.addresses[SIDE_INPUT])
				has_new |= add_escaped(walk, group, i);
		if (has_new && walk->jumps.is_computed[has_frame])
			walk_give_up(walk, "it jumps to an address that it computes in a way that "
					   "is not known");
		if (has_new)
			agenda_revisit_group(walk, group);
		has_any |= has_new;
	}
	return has_any;
}

void jumps_check_tables(Walk *walk)
{
	for (guint i = 0; i < walk->labels->len && !walk->is_stopped; i++) {
		Label label = *walk_label(walk, i);
		const uint64_t *at = label.place.addresses;
		bool is_jumped_through = label.group || label.is_followed;
		JumpTable table;
		if (!label.is_table || !at[SIDE_INPUT])
			continue;
		if (at[SIDE_INPUT] != at[SIDE_OUTPUT] &&
		    (label.is_read_as_data || !is_jumped_through))
			walk_give_up(walk,
				     "it uses a jump table that has moved other than to jump");
		if (is_jumped_through ||
		    !jump_tables_find(walk->tables, SIDE_INPUT, at[SIDE_INPUT], &table))
			continue;
		for (unsigned entry = 0; entry < jump_tables_count(walk->tables, table); entry++) {
			Match target = {
				{jump_tables_target(walk->tables, SIDE_INPUT, table, entry),
				 jump_tables_target(walk->tables, SIDE_OUTPUT, table, entry)}};
			walk_label(walk, address_add_label(walk, target, false))->has_escaped =
				true;
		}
	}
}
