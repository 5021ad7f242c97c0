#include "analysis/unwind/derive.h"

#include "analysis/unwind/program.h"

enum { MOST_ENTRIES = 256, MOST_BYTES = 1 << 22, LONGEST_DETOUR = 32 };

/* Of one entry. */
typedef struct {
	const FrameRequest *request;
	const FrameWalk *walk;
	const Machine *machine;
	FrameProgram program;

	GArray *old_rows; /* Those that could be read. */
	uint64_t old_end;
	guint old_index;
	bool differs;
} Deriver;

static void clear_entry(gpointer entry)
{
	g_clear_pointer(&((NewEntry *)entry)->program, g_byte_array_unref);
}

static GArray *new_entries_new(void)
{
	GArray *entries = g_array_new(FALSE, FALSE, sizeof(NewEntry));
	g_array_set_clear_func(entries, clear_entry);
	return entries;
}

/*
 * Wrong rules make the walk doubt that a call returns. Then it leaves out the jumps between the
 * call and code that it has reached in another way.
 */
static void reach_detour(const FrameRequest *request, FrameWalk *walk, const Instruction *call,
			 FrameState state)
{
	uint32_t *places[LONGEST_DETOUR];
	unsigned count = 0;
	uint64_t address = instruction_end(call);
	for (uint32_t *place;
	     count < LONGEST_DETOUR && (place = frame_walk_place(walk, address)) && !*place;) {
		const Instruction *next = code_reader_at(request->reader, address);
		bool jumps = next && next->kind == INSTRUCTION_JUMP && !next->read_count;
		if (!jumps && (!next || next->kind != INSTRUCTION_NOTHING))
			return;
		places[count++] = place;
		address = jumps ? next->target : instruction_end(next);
	}

	uint32_t there = count ? frame_walk_state_at(walk, address) : 0;
	if (!there || frame_walk_state(walk, there)->bases[BASE_STACK] != state.bases[BASE_STACK])
		return;
	FrameState after;
	bool changes = frame_state_step(&state, call, request->image->machine, &after);
	g_array_append_vals(walk->states, changes ? &after : &state, 1);
	while (count)
		*places[--count] = walk->states->len - 1;
}

static void reach_detours(const FrameRequest *request, FrameWalk *walk)
{
	for (guint i = 0; i < walk->parts->len; i++) {
		const FramePart *part = &g_array_index(walk->parts, FramePart, i);
		for (uint64_t offset = 0; offset < part->size; offset++) {
			uint32_t state = part->states[offset];
			const Instruction *instruction =
				state ? code_reader_at(request->reader, part->address + offset)
				      : NULL;
			if (instruction && instruction->kind == INSTRUCTION_CALL)
				reach_detour(request, walk, instruction,
					     *frame_walk_state(walk, state));
		}
	}
}

/* NULL when there is none. The addresses must not fall. */
static const FrameRow *old_row_at(Deriver *deriver, uint64_t address)
{
	if (address >= deriver->old_end)
		return NULL;
	const FrameRow *rows = (const FrameRow *)deriver->old_rows->data;
	while (deriver->old_index + 1 < deriver->old_rows->len &&
	       rows[deriver->old_index + 1].address <= address)
		deriver->old_index++;
	return &rows[deriver->old_index];
}

/* Ends a backtrace, as code without rules does. */
static FrameRow unknown_row(const Deriver *deriver)
{
	FrameRow row = deriver->program.initial;
	row.registers[return_address_register(deriver->machine)] = (Rule){0, RULE_UNDEFINED, 0};
	return row;
}

/* Where the code tells nothing, whoever wrote the old rule may have known better. */
static FrameRow derive_row(const Deriver *deriver, const FrameState *state, const FrameRow *old)
{
	const Machine *machine = deriver->machine;
	FrameRow row = old ? *old : deriver->program.row;
	Rule cfa = frame_state_cfa_rule(
		state, machine, row.cfa.reg == machine->frame_pointer ? BASE_FRAME : BASE_STACK);
	if (state->is_lost || cfa.kind == RULE_UNDEFINED)
		return old ? *old : unknown_row(deriver);
	row.cfa = cfa;
	if (state->signing != SIGNING_UNKNOWN)
		row.is_signed = state->signing == SIGNING_ON;

	uint8_t return_address = return_address_register(machine);
	uint64_t preserved = frame_state_at_entry(machine).intact | UINT64_C(1) << return_address;
	/* The outermost function of a thread says so in this way. */
	if (old && old->registers[return_address].kind == RULE_UNDEFINED)
		preserved &= ~(UINT64_C(1) << return_address);

	for (; preserved; preserved &= preserved - 1) {
		uint8_t reg = (uint8_t)__builtin_ctzll(preserved);
		if (frame_state_fits(state, reg, row.registers[reg]))
			continue;
		Rule rule = frame_state_register_rule(state, reg);
		if (rule.kind != RULE_UNDEFINED || !old)
			row.registers[reg] = rule;
	}
	return row;
}

/* What holds while the callee runs also holds just before the call. */
static void add_instruction(Deriver *deriver, const Instruction *instruction, uint32_t index,
			    const FrameRow *old)
{
	const FrameState *state = frame_walk_state(deriver->walk, index);
	FrameState in_callee;
	if (instruction->kind == INSTRUCTION_CALL &&
	    frame_state_step(state, instruction, deriver->machine, &in_callee))
		state = &in_callee;

	FrameRow row = derive_row(deriver, state, old);
	deriver->differs |= !old || !frame_rows_agree(old, &row);
	frame_program_add(&deriver->program, instruction->address, &row);
}

static void add_all(Deriver *deriver, const FrameEntry *entry)
{
	struct {
		uint32_t state;
		const FrameRow *old;
		bool is_call;
	} last = {0};
	FrameRow unknown = unknown_row(deriver);

	uint64_t covered = entry->address;
	for (uint64_t at = entry->address; at - entry->address < entry->size; at++) {
		uint32_t state = frame_walk_state_at(deriver->walk, at);
		const Instruction *instruction =
			state ? code_reader_at(deriver->request->reader, at) : NULL;
		if (!instruction && at < covered)
			continue;

		bool is_call = instruction && instruction->kind == INSTRUCTION_CALL;
		covered = instruction ? instruction_end(instruction) : at;
		const FrameRow *old = old_row_at(deriver, is_call ? covered - 1 : at);
		deriver->differs |= is_call && old && old->address > at;
		if (at != entry->address && state == last.state && old == last.old &&
		    is_call == last.is_call)
			continue;
		last.state = state;
		last.old = old;
		last.is_call = is_call;

		if (instruction)
			add_instruction(deriver, instruction, state, old);
		else
			frame_program_add(&deriver->program, at, old ? old : &unknown);
	}
}

static bool derive_entry(const FrameRequest *request, const FrameWalk *walk,
			 const FrameEntry *entry, GArray *entries)
{
	const Machine *machine = request->image->machine;
	g_autoptr(GArray) rows = g_array_new(FALSE, FALSE, sizeof(FrameRow));
	RulesResult result = frame_rules_read(entry, machine, rows);
	if (result == RULES_TOO_MANY || entry->size > MOST_BYTES)
		return false;

	Deriver deriver = {request, walk, machine, frame_program_start(entry, machine),
			   .old_rows = rows};
	if (entry->place)
		deriver.old_end = result == RULES_READ
					  ? UINT64_MAX
					  : g_array_index(rows, FrameRow, rows->len - 1).address;
	add_all(&deriver, entry);

	if (deriver.differs)
		g_array_append_vals(entries, &(NewEntry){*entry, deriver.program.bytes}, 1);
	else
		g_byte_array_unref(deriver.program.bytes);
	return !deriver.differs || !deriver.program.has_failed;
}

/* The entry that covers an address of a part, or a blank one up to the next that does. */
static FrameEntry entry_from(const FrameRequest *request, const FramePart *part, uint64_t offset)
{
	const FrameTables *frames = exception_tables_frames(request->tables);
	FrameEntry entry;
	uint64_t end = offset;
	for (; end < part->size; end++)
		if (part->states[end] &&
		    frame_tables_find(frames, FRAMES_AT_RUN_TIME, part->address + end, &entry))
			break;
	if (end == offset)
		return entry;
	return frame_program_blank_entry(request->image->machine,
					 (Span){part->address + offset, end - offset});
}

GArray *frame_derive(const FrameRequest *request, FrameWalk *walk)
{
	g_autoptr(GArray) entries = new_entries_new();
	unsigned count = 0;
	reach_detours(request, walk);
	for (guint i = 0; i < walk->parts->len; i++) {
		const FramePart *part = &g_array_index(walk->parts, FramePart, i);
		for (uint64_t offset = 0; offset < part->size; offset++) {
			if (!part->states[offset])
				continue;
			FrameEntry entry = entry_from(request, part, offset);
			if (++count > MOST_ENTRIES || !derive_entry(request, walk, &entry, entries))
				return NULL;
			offset = entry.address + entry.size - 1 - part->address;
		}
	}
	return entries->len ? g_steal_pointer(&entries) : NULL;
}
