/*
 * Runs each Record of the standard input on random operands. It may change only what it writes, its
 * results may depend only on what it reads, and those that the proof interprets must be as it says.
 *
 *   judge TRIALS
 */
#include <stdio.h>
#include <stdlib.h>

#include "cpu.h"

enum { MEMORY_SIZE = 1024, MIDDLE = MEMORY_SIZE / 2 };

typedef struct {
	Word registers[RECORD_REGISTERS];
	uint8_t memory[MEMORY_SIZE];
} State;

static uint8_t *memory;

static uint64_t random_word(void)
{
	static uint64_t seed = 1;
	seed = (seed ^ seed >> 31) * 0xbf58476d1ce4e5b9U + 0x9e3779b97f4a7c15U;
	return seed ^ seed >> 29;
}

static uint64_t low_bytes(uint64_t value, unsigned size)
{
	return size >= 8 ? value : value & ((UINT64_C(1) << 8 * size) - 1);
}

static bool is_flag(unsigned reg)
{
	return reg - FIRST_FLAG < FLAG_COUNT;
}

static bool is_seen(unsigned reg)
{
	return reg < FIRST_VECTOR + VECTOR_COUNT || is_flag(reg);
}

static void randomize(State *state)
{
	for (unsigned reg = 0; reg < RECORD_REGISTERS; reg++) {
		uint64_t low = random_word() % 4 ? random_word() : random_word() % 3 - 1;
		state->registers[reg] = (Word){
			is_flag(reg) ? low & flag_masks[reg - FIRST_FLAG] : low,
			reg >= FIRST_VECTOR && !is_flag(reg) && FLAG_COUNT ? random_word() : 0};
	}
	for (unsigned at = 0; at < MEMORY_SIZE; at += 8)
		memcpy(&state->memory[at], &(uint64_t){random_word()}, 8);
}

static uint64_t address_of(const State *state, const Access *access)
{
	return (access->base == RECORD_NONE ? 0 : state->registers[access->base].low) +
	       (access->index == RECORD_NONE
			? 0
			: state->registers[access->index].low * access->scale) +
	       (uint64_t)access->displacement;
}

static void place(State *state, const Access *access, uint64_t address)
{
	if (!access->size)
		return;
	if (access->index != RECORD_NONE)
		state->registers[access->index].low = random_word() % 64 * 16;
	state->registers[access->base].low += address - address_of(state, access);
#ifdef __aarch64__
	if (access->base == STACK_POINTER)
		state->registers[access->base].low &= ~UINT64_C(15);
#endif
}

static bool holds(const State *state, const Access *access, unsigned at)
{
	return (uint64_t)memory + at - address_of(state, access) < access->size;
}

static Ending run(const State *before, State *after)
{
	*after = *before;
	memcpy(memory, before->memory, MEMORY_SIZE);
	Ending ending = cpu_run(after->registers);
	memcpy(after->memory, memory, MEMORY_SIZE);
	return ending;
}

static const RecordOperand *write_of(const Record *record, unsigned reg)
{
	for (unsigned i = 0; i < record->write_count; i++)
		if (record->writes[i].reg == reg)
			return &record->writes[i];
	return NULL;
}

static void keep_register(State *to, const State *from, unsigned reg, unsigned size)
{
	if (reg >= RECORD_REGISTERS)
		return;
	if (size >= 8)
		to->registers[reg] = from->registers[reg];
	else
		to->registers[reg].low ^=
			low_bytes(to->registers[reg].low ^ from->registers[reg].low, size);
}

/* Another state that agrees only in what the instruction is said to read. */
static void perturb(const Record *record, const State *first, State *second)
{
	randomize(second);
	for (unsigned i = 0; i < record->read_count; i++)
		keep_register(second, first, record->reads[i].reg, record->reads[i].size);
	for (unsigned i = 0; i < record->write_count; i++)
		if (record->writes[i].keeps && record->writes[i].size > 2)
			keep_register(second, first, record->writes[i].reg, 8);
	const uint8_t addressing[] = {record->load.base, record->load.index, record->store.base,
				      record->store.index};
	for (size_t i = 0; i < sizeof addressing; i++)
		keep_register(second, first, addressing[i], 8);
	for (unsigned at = 0; at < MEMORY_SIZE; at++)
		if (record->is_effect || holds(first, &record->load, at))
			second->memory[at] = first->memory[at];
}

static const char *check_changes(const Record *record, const State *before, const State *after)
{
	for (unsigned reg = 0; reg < RECORD_REGISTERS; reg++) {
		const RecordOperand *written = write_of(record, reg);
		const Word *old = &before->registers[reg], *new = &after->registers[reg];
		if (!is_seen(reg))
			continue;
		if (reg == record->updated && !written &&
		    new->low !=
			    before->registers[record->updated_from].low + (uint64_t)record->step)
			return "moves its base by another step";
		if (reg != record->updated && !written && memcmp(old, new, sizeof *old) != 0)
			return "changes a register that it is not said to";
		if (written && ((written->size == 4 && new->low >> 32) ||
				(written->size <= 2 && (old->low ^ new->low) >> 8 * written->size)))
			return "writes another part of a register";
	}
	for (unsigned at = 0; at < MEMORY_SIZE && !record->is_effect; at++)
		if (before->memory[at] != after->memory[at] && !holds(before, &record->store, at))
			return "changes memory that it is not said to";
	return NULL;
}

static const char *check_dependence(const Record *record, const State *before, const State *first,
				    const State *second)
{
	for (unsigned i = 0; i < record->write_count; i++) {
		RecordOperand written = record->writes[i];
		if (!is_seen(written.reg))
			continue;
		const Word *a = &first->registers[written.reg],
			   *b = &second->registers[written.reg];
		uint64_t defined = is_flag(written.reg) ? ~(uint64_t)record->undefined_flags
							: low_bytes(UINT64_MAX, written.size);
		if (((a->low ^ b->low) & defined) || a->high != b->high)
			return "has a result that depends on more than it is said to read";
	}
	for (unsigned at = 0; at < MEMORY_SIZE; at++)
		if ((record->is_effect || holds(before, &record->store, at)) &&
		    first->memory[at] != second->memory[at])
			return "stores what depends on more than it is said to read";
	return NULL;
}

static uint64_t loaded(const State *state, uint64_t address, unsigned size)
{
	uint64_t value = 0;
	memcpy(&value, &state->memory[address - (uint64_t)memory], size < 8 ? size : 8);
	return value;
}

static uint64_t operand(const Record *record, const State *state, unsigned index)
{
	RecordOperand read = record->reads[index];
	return low_bytes(read.reg == RECORD_IMMEDIATE ? (uint64_t)record->immediate
			 : read.reg == RECORD_LOADED
				 ? loaded(state, address_of(state, &record->load), read.size)
			 : read.reg == RECORD_NONE ? 0
						   : state->registers[read.reg].low,
			 read.size);
}

/* In the order of the decoder's truth tables. */
static unsigned setting_of_flags(const State *state)
{
	const Word *flags = &state->registers[FIRST_FLAG];
	return FLAG_COUNT <= 1
		       ? 0
		       : !!flags[0].low | !!flags[1].low << 1 | !!(flags[3].low & 0x80) << 2 |
				 !!flags[2].low << 3 | !!(flags[3].low & 4) << 4;
}

static uint64_t expected_result(const Record *record, const State *state)
{
	uint64_t first = record->read_count ? operand(record, state, 0) : 0, sign = 0;
	switch (record->result) {
	case RESULT_ADDRESS:
		return address_of(state, &record->load);
	case RESULT_INSERT:
		return (first & ~(UINT64_C(0xffff) << record->shift)) | (uint64_t)record->immediate
										<< record->shift;
	case RESULT_SUM:
		return first + operand(record, state, 1);
	case RESULT_DIFFERENCE:
		return first - operand(record, state, 1);
	case RESULT_CONJUNCTION:
		return first & operand(record, state, 1);
	case RESULT_SIGN_EXTENSION:
		sign = UINT64_C(1) << (8 * record->reads[0].size - 1);
		return (first ^ sign) - sign;
	case RESULT_SELECTION:
		return record->truth_table >> setting_of_flags(state) & 1
			       ? first
			       : operand(record, state, 1);
	default:
		return first;
	}
}

static bool has_right_value(const Record *record, const State *before, const State *after)
{
	bool loads = record->result == RESULT_LOAD;
	const Access *access = loads ? &record->load : &record->store;
	unsigned parts = loads ? record->write_count : record->read_count;
	if (!loads && record->result != RESULT_STORE) {
		RecordOperand to = record->writes[0];
		return record->result == RESULT_ANY || to.keeps || to.reg == RECORD_NONE ||
		       after->registers[to.reg].low ==
			       low_bytes(expected_result(record, before), to.size);
	}
	for (unsigned i = 0; i < parts; i++) {
		unsigned size = access->size / parts;
		uint64_t found = loaded(loads ? before : after,
					address_of(before, access) + (uint64_t)i * size, size);
		if (loads ? record->writes[i].reg != RECORD_NONE &&
				    after->registers[record->writes[i].reg].low != found
			  : low_bytes(operand(record, before, i), size) != found)
			return false;
	}
	return true;
}

static void prepare(const Record *record, State *state, unsigned misalignment)
{
	uint64_t middle = (uint64_t)memory + MIDDLE + misalignment;
	randomize(state);
	/* An effect does not say where it goes, or how far. */
	for (unsigned reg = 0; record->is_effect && reg < GENERAL; reg++)
		state->registers[reg].low =
			FLAG_COUNT > 1 && reg == 1 ? 2 : middle - random_word() % 4 * 64;
	if (record->result != RESULT_ADDRESS)
		place(state, &record->load, middle);
	if (record->store.base != record->load.base || !record->load.size)
		place(state, &record->store, middle);
}

static bool is_in_memory(const State *state, const Access *access)
{
	return !access->size ||
	       address_of(state, access) - (uint64_t)memory <= (uint64_t)MEMORY_SIZE - access->size;
}

/* NULL when all is well. `has_run` stays false for what this CPU lacks. */
static const char *try_once(const Record *record, bool misaligns, bool *has_run)
{
	static State before, after, other, other_after;
	prepare(record, &before, misaligns && !record->is_effect && !record->alignment);
	if (!is_in_memory(&before, &record->load) || !is_in_memory(&before, &record->store))
		return NULL;
	Ending ending = run(&before, &after);
	if (ending != RAN)
		return ending == FAULTED && !record->is_effect && !record->may_trap
			       ? "faults, though it is not said to"
			       : NULL;
	*has_run = true;

	const char *problem = check_changes(record, &before, &after);
	if (problem || !has_right_value(record, &before, &after))
		return problem ? problem : "has another result";
	perturb(record, &before, &other);
	if (run(&other, &other_after) != RAN)
		return "faults by what it is not said to read";
	return check_dependence(record, &before, &after, &other_after);
}

int main(int count, char **arguments)
{
	long trials = count > 1 ? strtol(arguments[1], NULL, 10) : 1;
	unsigned tried = 0, wrong = 0;
	/* Pages that cannot be touched lie around it. */
	uint8_t *pages = mmap(NULL, 3UL << 16, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	memory = pages + (1 << 16);
	mprotect(memory, MEMORY_SIZE, PROT_READ | PROT_WRITE);
	cpu_start();

	for (Record record; fread(&record, sizeof record, 1, stdin) == 1;) {
		const char *problem = NULL;
		bool has_run = false;
		cpu_load(&record);
		for (long trial = 0; trial < trials && !problem; trial++)
			problem = try_once(&record, trial % 2, &has_run);
		if (problem)
			printf("%s: %s\n", record.text, problem);
		tried += has_run;
		wrong += problem != NULL;
	}
	printf("%u instructions were run, and %u differ from their model\n", tried, wrong);
	return wrong || !tried;
}
