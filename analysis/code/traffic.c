/*
 * Each function is swept in the order of its addresses with a running count, which the profile sets
 * right at each branch. In the output, the branch is the one of the input that the proof matched.
 */
#include "analysis/code/traffic.h"

#define LEAST_RUNS 0.5 /* An estimate below this is of code that never ran. */

typedef struct {
	uint64_t address;
	double arrivals;     /* By jumps, and in the input by calls. */
	double taken, falls; /* Of the input's conditional branch. */
	double inlined; /* What the rehearsal led to an inlined branch; in the input, to all copies.
			 */
	bool is_matched; /* The input's instruction has a counterpart. */
	uint64_t origin; /* The input's instruction that the output's stands for. */
} Site;

typedef struct {
	uint64_t address, size;
	double runs;
	unsigned instructions;
	double taken;
} Block;

typedef struct {
	double entries, inlined; /* Calls and jumps to its start; the calls that BOLT inlined. */
} Callee;

typedef struct {
	Edge edge;
	double count;
} Call;

struct Flow {
	const Pairing *pairing;
	CodeReader *readers[SIDE_COUNT];
	GHashTable *sites[SIDE_COUNT];
	GHashTable *profiled; /* From each routine of the input that a record names to a Callee. */
	GArray *calls;
	GArray *blocks[SIDE_COUNT];
	bool is_rehearsal; /* It only finds backward jumps and inlined copies. */
};

Flow *flow_new(const Pairing *pairing)
{
	Flow *flow = g_new0(Flow, 1);
	flow->pairing = pairing;
	flow->profiled = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	flow->calls = g_array_new(FALSE, FALSE, sizeof(Call));
	for (Side side = 0; side < SIDE_COUNT; side++) {
		flow->readers[side] = code_reader_new(pairing->images[side], false);
		flow->sites[side] =
			g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
		flow->blocks[side] = g_array_new(FALSE, FALSE, sizeof(Block));
	}
	return flow;
}

void flow_free(Flow *flow)
{
	for (Side side = 0; side < SIDE_COUNT; side++) {
		code_reader_free(flow->readers[side]);
		g_hash_table_unref(flow->sites[side]);
		g_array_unref(flow->blocks[side]);
	}
	g_hash_table_unref(flow->profiled);
	g_array_unref(flow->calls);
	g_free(flow);
}

void traffic_clear(Traffic *traffic)
{
	g_clear_pointer(&traffic->lines, g_array_unref);
}

static Site *site_at(Flow *flow, Side side, uint64_t address)
{
	Site *site = g_hash_table_lookup(flow->sites[side], &address);
	if (!site) {
		site = g_new0(Site, 1);
		site->address = address;
		g_hash_table_add(flow->sites[side], site);
	}
	return site;
}

static Callee *callee_of(Flow *flow, const Routine *routine)
{
	if (!g_hash_table_contains(flow->profiled, routine))
		g_hash_table_insert(flow->profiled, (gpointer)routine, g_new0(Callee, 1));
	return g_hash_table_lookup(flow->profiled, routine);
}

/* Of the runs of the input's code there, those that inlined copies have taken over. */
static double inlined_share(const Flow *flow, uint64_t address)
{
	const Callee *callee = g_hash_table_lookup(
		flow->profiled, image_routine_at(flow->pairing->images[SIDE_INPUT], address));
	return callee && callee->entries > 0 ? MIN(callee->inlined / callee->entries, 1) : 0;
}

static bool decode(const Image *image, uint64_t address, Instruction *instruction)
{
	const Region *region = image_region_at(image, address);
	uint64_t offset = region ? address - region->address : 0;
	return region && region->bytes &&
	       image->machine->decode(region->bytes + offset, region->size - offset, address,
				      instruction);
}

void flow_add(Flow *flow, Edge edge, uint64_t count)
{
	const Image *image = flow->pairing->images[SIDE_INPUT];
	const Routine *source = image_routine_at(image, edge.from);
	const Routine *target = image_routine_at(image, edge.to);
	Instruction from = {0};
	if (source && !decode(image, edge.from, &from))
		return;
	if (source)
		callee_of(flow, source);

	bool is_branch = from.kind == INSTRUCTION_BRANCH;
	bool is_taken = is_branch && (!target || edge.to == from.target);
	if (is_taken)
		site_at(flow, SIDE_INPUT, edge.from)->taken += (double)count;
	else if (is_branch)
		site_at(flow, SIDE_INPUT, edge.from)->falls += (double)count;

	/* The sweep itself carries the count past a call and into the next block. */
	if (target && (is_taken || from.kind == INSTRUCTION_JUMP || edge.to == target->address)) {
		site_at(flow, SIDE_INPUT, edge.to)->arrivals += (double)count;
		callee_of(flow, target)->entries +=
			edge.to == target->address && source != target ? (double)count : 0;
	}
	if (target && from.kind == INSTRUCTION_CALL && edge.to == target->address)
		g_array_append_val(flow->calls, ((Call){edge, (double)count}));
}

/* Sets the block's runs from the input's instruction. Returns the share that branches there. */
static double follow_origin(Flow *flow, const Routine *own, const Instruction *instruction,
			    Site *copy, Block *block)
{
	uint64_t origin = copy->origin;
	const Block *before = span_holding(flow->blocks[SIDE_INPUT], origin);
	double runs = before ? before->runs : 0;
	Site *site = site_at(flow, SIDE_INPUT, origin);
	bool is_branch = instruction->kind == INSTRUCTION_BRANCH;

	/* The profile has only the sum of the inlined copies. They share it by what reaches them.
	 */
	if (origin - own->address < own->size) {
		if (is_branch || (block->runs == 0 && !instruction_is_indirect(instruction)))
			block->runs = runs * (1 - inlined_share(flow, origin));
	} else if (is_branch && flow->is_rehearsal) {
		copy->inlined += block->runs;
		site->inlined += block->runs;
	} else if (is_branch && site->inlined > 0) {
		block->runs = runs * inlined_share(flow, origin) * copy->inlined / site->inlined;
	}

	Instruction original;
	if (!is_branch || site->taken + site->falls == 0 ||
	    !decode(flow->pairing->images[SIDE_INPUT], origin, &original))
		return 0;
	return (original.is_inverted == instruction->is_inverted ? site->taken : site->falls) /
	       (site->taken + site->falls);
}

/* Starts the next block with the runs that fall into it. */
static void end_block(Flow *flow, Side side, Block *block)
{
	if (block->size && block->runs >= LEAST_RUNS && !flow->is_rehearsal)
		g_array_append_val(flow->blocks[side], *block);
	*block = (Block){block->address + block->size, .runs = block->runs - block->taken};
}

static void step(Flow *flow, Side side, const Routine *own, const Instruction *instruction,
		 Block *block)
{
	Site *site = g_hash_table_lookup(flow->sites[side], &instruction->address);
	if (site && site->arrivals > 0) {
		end_block(flow, side, block);
		block->runs += site->arrivals;
		site->arrivals = 0;
	}
	if (!block->size && block->runs == 0 && instruction->kind == INSTRUCTION_NOTHING) {
		block->address += instruction->length; /* Padding. */
		return;
	}
	block->size += instruction->length;
	block->instructions++;

	bool is_branch = instruction->kind == INSTRUCTION_BRANCH;
	if (side == SIDE_INPUT && is_branch) {
		block->runs = site ? site->taken + site->falls : 0;
		block->taken = site ? site->taken : 0;
	} else if (site && site->origin) {
		double share = follow_origin(flow, own, instruction, site, block);
		block->taken = block->runs * share;
	}
	if (!instruction_falls_through(instruction))
		block->taken = block->runs;
	else if (!is_branch)
		return;

	/* Not into another function, whose own matches say how often it runs. */
	bool is_direct = is_branch || (instruction->kind == INSTRUCTION_JUMP &&
				       !instruction_is_indirect(instruction));
	if (side == SIDE_OUTPUT && is_direct && block->taken > 0 &&
	    !pairing_entry(flow->pairing, side, instruction->target))
		site_at(flow, side, instruction->target)->arrivals += block->taken;
	end_block(flow, side, block);
}

static void sweep(Flow *flow, Side side, const Routine *own, const Routine *part)
{
	Block block = {.address = part->address};
	while (block.address + block.size - part->address < part->size) {
		const Instruction *instruction =
			code_reader_at(flow->readers[side], block.address + block.size);
		if (!instruction)
			break;
		step(flow, side, own, instruction, &block);
	}
	end_block(flow, side, &block);
	code_reader_forget(flow->readers[side]);
}

static void sweep_rewritten(Flow *flow, const FunctionPair *function, const GArray *matches)
{
	g_autoptr(GPtrArray) parts = g_ptr_array_new();
	for (guint i = 0; i < matches->len; i++) {
		const uint64_t *at = g_array_index(matches, Match, i).addresses;
		const Routine *part =
			image_routine_at(flow->pairing->images[SIDE_OUTPUT], at[SIDE_OUTPUT]);
		site_at(flow, SIDE_OUTPUT, at[SIDE_OUTPUT])->origin = at[SIDE_INPUT];
		if (part && !g_ptr_array_find(parts, part, NULL))
			g_ptr_array_add(parts, (gpointer)part);
	}

	const Routine *own = function->routines[SIDE_INPUT];
	site_at(flow, SIDE_OUTPUT, function->routines[SIDE_OUTPUT]->address)->arrivals =
		callee_of(flow, own)->entries * (1 - inlined_share(flow, own->address));
	for (guint i = 0; i < parts->len; i++)
		sweep(flow, SIDE_OUTPUT, own, parts->pdata[i]);
}

/* Exact for a function that BOLT left alone, and the best guess for one without a proof. */
static void copy_blocks(Flow *flow, const FunctionPair *function, guint first, guint end)
{
	const Routine *before = function->routines[SIDE_INPUT];
	const Routine *after = function->routines[SIDE_OUTPUT];
	double kept = 1 - inlined_share(flow, before->address);
	for (guint i = first; i < end; i++) {
		Block block = g_array_index(flow->blocks[SIDE_INPUT], Block, i);
		block.address += after ? after->address - before->address : 0;
		block.runs *= kept;
		block.taken *= kept;
		if (block.runs >= LEAST_RUNS)
			g_array_append_val(flow->blocks[SIDE_OUTPUT], block);
	}
}

static int compare_blocks(gconstpointer left, gconstpointer right)
{
	const Block *a = left, *b = right;
	return (a->address > b->address) - (a->address < b->address);
}

static Traffic sum_up(GArray *blocks)
{
	Traffic traffic = {.lines = g_array_new(FALSE, FALSE, sizeof(HotLine))};
	GArray *lines = traffic.lines;
	g_array_sort(blocks, compare_blocks);
	for (guint i = 0; i < blocks->len; i++) {
		const Block *block = &g_array_index(blocks, Block, i);
		traffic.instructions += block->runs * block->instructions;
		traffic.taken_branches += block->taken;

		uint64_t start = block->address / CACHE_LINE * CACHE_LINE;
		for (uint64_t at = start; at - start < block->address - start + block->size;
		     at += CACHE_LINE) {
			HotLine *last =
				lines->len ? &g_array_index(lines, HotLine, lines->len - 1) : NULL;
			if (!last || last->address < at)
				g_array_append_val(lines, ((HotLine){at, block->runs}));
			else if (last->address == at)
				last->runs = MAX(last->runs, block->runs);
		}
	}
	return traffic;
}

static bool has_matches(const Proof *proof)
{
	return proof->state == PROOF_PROVED && proof->matches && proof->matches->len;
}

/* A call in a proved function that has no counterpart was inlined. */
static void find_inlined_calls(Flow *flow, const Proof *proofs)
{
	const Pairing *pairing = flow->pairing;
	const Image *image = pairing->images[SIDE_INPUT];
	for (guint i = 0; i < pairing->functions->len; i++) {
		const Routine *own = pairing_function(pairing, i)->routines[SIDE_INPUT];
		if (!has_matches(&proofs[i]) || !g_hash_table_contains(flow->profiled, own))
			continue;
		for (guint m = 0; m < proofs[i].matches->len; m++)
			site_at(flow, SIDE_INPUT,
				g_array_index(proofs[i].matches, Match, m).addresses[SIDE_INPUT])
				->is_matched = true;
	}
	for (guint i = 0; i < flow->calls->len; i++) {
		const Call *call = &g_array_index(flow->calls, Call, i);
		const FunctionPair *caller =
			pairing_function_at(pairing, SIDE_INPUT, call->edge.from);
		if (caller && has_matches(&proofs[caller - pairing_function(pairing, 0)]) &&
		    !site_at(flow, SIDE_INPUT, call->edge.from)->is_matched)
			callee_of(flow, image_routine_at(image, call->edge.to))->inlined +=
				call->count;
	}
}

void flow_measure(Flow *flow, const Proof *proofs, Traffic *input, Traffic *output)
{
	const Pairing *pairing = flow->pairing;
	g_autoptr(GArray) rewritten = g_array_new(FALSE, FALSE, sizeof(guint));
	find_inlined_calls(flow, proofs);
	for (guint i = 0; i < pairing->functions->len; i++) {
		const FunctionPair *function = pairing_function(pairing, i);
		const Routine *own = function->routines[SIDE_INPUT];
		guint first = flow->blocks[SIDE_INPUT]->len;
		if (!g_hash_table_contains(flow->profiled, own))
			continue;
		sweep(flow, SIDE_INPUT, own, own);
		if (has_matches(&proofs[i]))
			g_array_append_val(rewritten, i);
		else
			copy_blocks(flow, function, first, flow->blocks[SIDE_INPUT]->len);
	}

	for (int round = 0; round < 2; round++) {
		flow->is_rehearsal = round == 0;
		for (guint i = 0; i < rewritten->len; i++) {
			guint index = g_array_index(rewritten, guint, i);
			sweep_rewritten(flow, pairing_function(pairing, index),
					proofs[index].matches);
		}
	}
	*input = sum_up(flow->blocks[SIDE_INPUT]);
	*output = sum_up(flow->blocks[SIDE_OUTPUT]);
}
