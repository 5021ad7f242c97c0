#include "analysis/unwind/flaws.h"

#include "support/hash.h"

enum { MOST_ENTRIES = 256, MOST_ROWS = 1 << 16 };

typedef struct {
	uint64_t address, size;
	GArray *rows;
	bool is_damaged; /* From its last row on. */
} Table;

typedef struct {
	const FrameRequest *request;
	const Machine *machine;
	FrameSource fallback;
	FrameSurvey *survey;
	uint64_t preserved;

	GArray *tables;
	size_t row_count;
	bool is_too_large;
} Surveyor;

static const Table *known_table(const Surveyor *surveyor, uint64_t address)
{
	for (guint i = 0; i < surveyor->tables->len; i++) {
		const Table *table = &g_array_index(surveyor->tables, Table, i);
		if (address - table->address < table->size)
			return table;
	}
	return NULL;
}

/* Valid until the next is read. */
static const Table *table_at(Surveyor *surveyor, uint64_t address)
{
	const Table *known = known_table(surveyor, address);
	if (known || surveyor->is_too_large)
		return known;
	const FrameTables *frames = exception_tables_frames(surveyor->request->tables);
	FrameEntry entry;
	if (!frame_tables_find(frames, FRAMES_AT_RUN_TIME, address, &entry) &&
	    !frame_tables_find(frames, surveyor->fallback, address, &entry))
		return NULL;

	Table table = {entry.address, entry.size,
		       g_array_sized_new(FALSE, FALSE, sizeof(FrameRow), 16), false};
	RulesResult result = frame_rules_read(&entry, surveyor->machine, table.rows);
	table.is_damaged = result == RULES_DAMAGED;
	g_array_append_val(surveyor->tables, table);
	g_array_append_val(surveyor->survey->entries, entry);

	surveyor->row_count += table.rows->len;
	surveyor->is_too_large = result == RULES_TOO_MANY || surveyor->row_count > MOST_ROWS ||
				 surveyor->tables->len > MOST_ENTRIES;
	return &g_array_index(surveyor->tables, Table, surveyor->tables->len - 1);
}

static guint row_index(const Table *table, uint64_t address)
{
	guint low = 1, high = table->rows->len;
	while (low < high) {
		guint middle = low + (high - low) / 2;
		if (g_array_index(table->rows, FrameRow, middle).address <= address)
			low = middle + 1;
		else
			high = middle;
	}
	return low - 1;
}

/* A tail call's target has its own rules, which are none of this function's business. */
static const FrameRow *row_at(void *context, uint64_t address)
{
	Surveyor *surveyor = context;
	const Table *table = known_table(surveyor, address);
	const Routine *routine = table ? NULL : image_routine_at(surveyor->request->image, address);
	if (routine &&
	    (routine->is_fragment || surveyor->request->entry - routine->address < routine->size))
		table = table_at(surveyor, address);
	return table ? &g_array_index(table->rows, FrameRow, row_index(table, address)) : NULL;
}

static bool find_flaw(const Surveyor *surveyor, const FrameState *state, const FrameRow *row,
		      FrameFlaw *flaw)
{
	const Machine *machine = surveyor->machine;
	FrameBase base = row->cfa.reg == machine->frame_pointer ? BASE_FRAME : BASE_STACK;
	flaw->kind = FLAW_CFA;
	flaw->needed = frame_state_cfa_rule(state, machine, base);
	flaw->stated = row->cfa;
	if (row->cfa.kind != RULE_REGISTER || memcmp(&flaw->needed, &row->cfa, sizeof(Rule)) != 0)
		return true;

	flaw->kind = FLAW_SIGNING;
	flaw->needed = (Rule){.number = state->signing};
	flaw->stated = (Rule){.number = row->is_signed ? SIGNING_ON : SIGNING_OFF};
	if (flaw->needed.number != flaw->stated.number)
		return true;

	flaw->kind = FLAW_REGISTER;
	for (uint64_t left = row->changed | (surveyor->preserved & ~state->intact); left;
	     left &= left - 1) {
		uint8_t reg = (uint8_t)__builtin_ctzll(left);
		if (frame_state_fits(state, reg, row->registers[reg]))
			continue;
		flaw->reg = reg;
		flaw->needed = frame_state_register_rule(state, reg);
		flaw->stated = row->registers[reg];
		return true;
	}
	return false;
}

/* At a call, the unwinder comes from the callee and looks just before the return address. */
static void judge(Surveyor *surveyor, const Instruction *instruction, const FrameState *state,
		  bool is_at_call)
{
	FrameFlaw flaw = {instruction->address, is_at_call, .kind = FLAW_NO_RULES};
	uint64_t address = flaw.is_at_call ? instruction_end(instruction) - 1 : flaw.address;
	FrameState in_callee;
	if (flaw.is_at_call && frame_state_step(state, instruction, surveyor->machine, &in_callee))
		state = &in_callee;

	const Table *table = table_at(surveyor, address);
	guint index = table ? row_index(table, address) : 0;
	if (table && table->is_damaged && index + 1 == table->rows->len)
		flaw.kind = FLAW_UNREADABLE;
	else if (table &&
		 (state->is_lost ||
		  !find_flaw(surveyor, state, &g_array_index(table->rows, FrameRow, index), &flaw)))
		return;
	g_array_append_val(surveyor->survey->flaws, flaw);
}

/* How far the row at an address reaches. */
static uint64_t end_of_row(const Surveyor *surveyor, uint64_t address)
{
	const Table *table = known_table(surveyor, address);
	if (!table)
		return address;
	guint next = row_index(table, address) + 1;
	uint64_t end = table->address + table->size;
	return next < table->rows->len
		       ? MIN(end, g_array_index(table->rows, FrameRow, next).address)
		       : end;
}

static void judge_part(Surveyor *surveyor, const FrameWalk *walk, const FramePart *part)
{
	/* What has been judged of the instructions that share a state and a row. */
	struct {
		uint32_t state;
		uint64_t end;
		bool calls, others;
	} run = {0};

	for (uint64_t offset = 0; offset < part->size; offset++) {
		uint32_t state = part->states[offset];
		uint64_t address = part->address + offset;
		const Instruction *instruction =
			state ? code_reader_at(surveyor->request->reader, address) : NULL;
		if (!instruction)
			continue;
		if (state != run.state || instruction_end(instruction) > run.end) {
			run.state = state;
			run.end = end_of_row(surveyor, address);
			run.calls = run.others = false;
		}

		/* A row that starts inside a call is right for the callee, but not for a signal. */
		bool is_call = instruction->kind == INSTRUCTION_CALL;
		if (is_call && !run.calls)
			judge(surveyor, instruction, frame_walk_state(walk, state), true);
		run.calls |= is_call;
		if (run.others || (is_call && instruction_end(instruction) <= run.end))
			continue;
		judge(surveyor, instruction, frame_walk_state(walk, state), false);
		run.others = true;
	}
}

static void clear_table(gpointer table)
{
	g_array_unref(((Table *)table)->rows);
}

FrameSurvey *frame_survey(FrameRequest request, FrameSource fallback)
{
	g_autoptr(FrameSurvey) survey = g_new(FrameSurvey, 1);
	*survey = (FrameSurvey){g_array_new(FALSE, FALSE, sizeof(FrameFlaw)),
				g_array_new(FALSE, FALSE, sizeof(FrameEntry)), NULL};
	g_autoptr(GArray) tables = g_array_new(FALSE, FALSE, sizeof(Table));
	g_array_set_clear_func(tables, clear_table);

	const Machine *machine = request.image->machine;
	uint64_t preserved = frame_state_at_entry(machine).intact |
			     UINT64_C(1) << return_address_register(machine);
	Surveyor surveyor = {&request, machine, fallback, survey, preserved, .tables = tables};
	request.row_at = row_at;
	request.context = &surveyor;

	const FrameWalk *walk = survey->walk = frame_walk(&request);
	for (guint i = 0; walk && i < walk->parts->len; i++)
		judge_part(&surveyor, walk, &g_array_index(walk->parts, FramePart, i));
	return walk && !surveyor.is_too_large ? g_steal_pointer(&survey) : NULL;
}

void frame_survey_free(FrameSurvey *survey)
{
	g_array_unref(survey->flaws);
	g_array_unref(survey->entries);
	g_clear_pointer(&survey->walk, frame_walk_free);
	g_free(survey);
}

static uint64_t add_rule(uint64_t digest, Rule rule)
{
	return hash_pair(hash_pair(digest, (uint64_t)rule.kind << 16 | rule.reg),
			 (uint32_t)rule.number);
}

/* Where the code was not understood, offsets tell nothing, and -frame-opt may change them. */
static uint64_t signature_of(const FrameFlaw *flaw, bool is_at_call)
{
	uint64_t digest = hash_pair(flaw->kind, flaw->reg);
	/* At a call, the proof has evaluated it. */
	static const Rule any_expression = {.kind = RULE_EXPRESSION};
	if (flaw->stated.kind == RULE_EXPRESSION)
		return add_rule(digest, is_at_call ? any_expression : flaw->stated);
	if (flaw->needed.kind == RULE_UNDEFINED)
		return digest;
	return add_rule(add_rule(digest, flaw->needed), flaw->stated);
}

static gpointer key_of(const FrameFlaw *flaw, bool is_at_call)
{
	return (gpointer)(uintptr_t)(signature_of(flaw, is_at_call) + is_at_call);
}

/* A flaw between calls excuses none at a call. */
GHashTable *frame_survey_excuses(const FrameSurvey *survey)
{
	GHashTable *excuses = g_hash_table_new(NULL, NULL);
	for (guint i = 0; i < survey->flaws->len; i++) {
		const FrameFlaw *flaw = &g_array_index(survey->flaws, FrameFlaw, i);
		g_hash_table_add(excuses, key_of(flaw, false));
		g_hash_table_add(excuses, key_of(flaw, flaw->is_at_call));
	}
	return excuses;
}

/* What -instrument adds has no rules, and its calls pop what was pushed for them. */
static bool may_be_instrumentation(const FrameFlaw *flaw, const Pairing *pairing)
{
	if (!pairing->is_instrumented || flaw->kind == FLAW_NO_RULES ||
	    flaw->kind == FLAW_UNREADABLE)
		return false;
	return !flaw->is_at_call || !pairing->images[SIDE_OUTPUT]->machine->decode_instrumentation;
}

bool frame_flaw_is_excused(const FrameFlaw *flaw, GHashTable *excuses, const Pairing *pairing)
{
	return may_be_instrumentation(flaw, pairing) ||
	       g_hash_table_contains(excuses, key_of(flaw, flaw->is_at_call));
}

static const char *name_of(unsigned reg, const Machine *machine)
{
	if (reg == return_address_register(machine))
		return "the return address";
	return reg < FRAME_REGISTERS ? machine->register_name(reg) : "an unknown register";
}

char *frame_flaw_describe(const FrameFlaw *flaw, Rule rule, const Machine *machine)
{
	static const char *const signings[] = {[SIGNING_OFF] = "not signed",
					       [SIGNING_ON] = "signed",
					       [SIGNING_UNKNOWN] = "signed on some paths only"};
	if (flaw->kind == FLAW_SIGNING)
		return g_strdup_printf("the return address is %s", signings[rule.number]);

	const char *subject = flaw->kind == FLAW_CFA ? "the CFA" : name_of(flaw->reg, machine);
	switch (rule.kind) {
	case RULE_UNCHANGED:
		return g_strdup_printf("%s is not saved", subject);
	case RULE_SAVED:
		return g_strdup_printf("%s is at CFA%+d", subject, rule.number);
	case RULE_REGISTER:
		return g_strdup_printf("%s is %s%+d", subject, name_of(rule.reg, machine),
				       rule.number);
	case RULE_EXPRESSION:
		return g_strdup_printf("%s is given by an expression", subject);
	default:
		return g_strdup_printf("%s cannot be found", subject);
	}
}

static bool starts_function(const FrameEntry *entry, const Machine *machine)
{
	FrameEntry first_byte = *entry;
	first_byte.size = 1;
	g_autoptr(GArray) rows = g_array_new(FALSE, FALSE, sizeof(FrameRow));
	frame_rules_read(&first_byte, machine, rows);

	const FrameRow *row = &g_array_index(rows, FrameRow, 0);
	return row->cfa.kind == RULE_REGISTER && row->cfa.reg == machine->stack_pointer &&
	       row->cfa.number == machine->return_address_size && !row->is_signed;
}

bool frame_find_original(const Image *image, const FrameTables *frames, const Routine *routine,
			 FrameEntry *entry, bool *is_for_debugger)
{
	Span code = {routine->address, routine->size};
	*is_for_debugger = !frame_tables_find_first(frames, FRAMES_AT_RUN_TIME, code, entry);
	if (*is_for_debugger && !frame_tables_find_first(frames, FRAMES_FOR_DEBUGGER, code, entry))
		return false;

	/* A compiler's fragment is reached from its function, unless it is called like one. */
	return !routine->is_fragment || starts_function(entry, image->machine);
}
