/*
 * A garbage collector such as OCaml's finds a frame's description by its return address. To BOLT
 * that is a label like any other, which may be parted from its call.
 */
#include "analysis/verify/pointers.h"

/* The calls of the routines that have been read, by their return addresses. */
typedef struct {
	const Image *image;
	GHashTable *routines, *calls;
} Calls;

typedef enum { CALL_NONE, CALL_PLAIN_LEAF, CALL_DIRECT, CALL_INDIRECT } CallKind;

/* It stays in its own code and keeps off the stack, so nothing looks its return address up. */
static bool is_plain_leaf(const Image *image, uint64_t entry)
{
	const Machine *machine = image->machine;
	RegisterSet framing = register_bit(machine->stack_pointer) |
			      register_bit(machine->frame_pointer) |
			      register_bit(machine->link_register);
	const Routine *routine = image_routine_at(image, entry);
	if (!routine || routine->address != entry || !routine->size)
		return false;
	Instruction each = {0};
	for (uint64_t at = 0; at < routine->size; at += each.length) {
		if (!image_decode(image, entry + at, &each))
			return false;
		bool stays = (each.kind == INSTRUCTION_BRANCH || each.kind == INSTRUCTION_JUMP) &&
			     each.target - entry < routine->size;
		if (each.kind != INSTRUCTION_RETURN &&
		    ((each.kind >= INSTRUCTION_EFFECT && !stays) ||
		     (instruction_reads(&each) & framing)))
			return false;
	}
	return !instruction_falls_through(&each);
}

static CallKind kind_of_call(const Image *image, const Instruction *call)
{
	if (instruction_is_indirect(call))
		return CALL_INDIRECT;
	return !call->links_otherwise && is_plain_leaf(image, call->target) ? CALL_PLAIN_LEAF
									    : CALL_DIRECT;
}

static CallKind call_before(Calls *calls, uint64_t address)
{
	const Routine *routine = image_routine_at(calls->image, address - 1);
	bool is_new = routine && g_hash_table_add(calls->routines, (gpointer)routine);
	for (uint64_t at = 0; is_new && at < routine->size;) {
		Instruction found;
		bool is_read = image_decode(calls->image, routine->address + at, &found);
		at += is_read ? found.length : 1;
		if (is_read && found.kind == INSTRUCTION_CALL)
			g_hash_table_insert(calls->calls, GSIZE_TO_POINTER(routine->address + at),
					    GUINT_TO_POINTER(kind_of_call(calls->image, &found)));
	}
	return GPOINTER_TO_UINT(g_hash_table_lookup(calls->calls, GSIZE_TO_POINTER(address)));
}

typedef struct {
	uint64_t target;
	const PointerSlot *slot;
	const FunctionPair *function;
} LabelInSlot;

/* As the entries of a jump table do. */
static bool adjoin_in_code(const Image *image, const PointerSlot *first, const PointerSlot *second)
{
	return first->place + first->size == second->place && image_is_code(image, first->target) &&
	       image_is_code(image, second->target);
}

/* By their targets: the labels of rewritten functions that stand in data among other fields. */
static GArray *list_lone_labels(const PointerCheck *check)
{
	GArray *labels = g_array_sized_new(FALSE, FALSE, sizeof(LabelInSlot), 1);
	const PointerSlot *first = (const PointerSlot *)check->slots->data,
			  *end = first + check->slots->len;
	for (const PointerSlot *slot = first; slot < end; slot++) {
		if (slot->is_vague ||
		    (slot > first && adjoin_in_code(check->input, slot - 1, slot)) ||
		    (slot + 1 < end && adjoin_in_code(check->input, slot, slot + 1)))
			continue;
		const FunctionPair *function =
			pairing_function_at(check->pairing, SIDE_INPUT, slot->target);
		const Region *region = function ? image_region_at(check->input, slot->place) : NULL;
		if (region && function->is_rewritten && !pointers_is_foreign_table(region) &&
		    !region_is_exception_table(region) &&
		    !span_holding(check->kernel_tables, slot->place) &&
		    slot->target != function->routines[SIDE_INPUT]->address)
			g_array_append_vals(labels, &(LabelInSlot){slot->target, slot, function},
					    1);
	}
	sort_by_address(labels);
	return labels;
}

static void judge_label(PointerCheck *check, Calls *calls, const LabelInSlot *label)
{
	const Pairing *pairing = check->pairing;
	CallKind call = call_before(&calls[SIDE_INPUT], label->target);
	if (call == CALL_PLAIN_LEAF)
		return;
	uint64_t target = pointers_new_target(check, label->slot);
	/* Promotion copies a call, and the copy returns elsewhere. */
	bool may_be_copied =
		call == CALL_INDIRECT && (pairing_has_flag(pairing, "indirect-call-promotion") ||
					  pairing_has_flag(pairing, "icp"));
	bool is_stale = target == label->target && function_has_moved(label->function);
	if ((!may_be_copied && !is_stale && call_before(&calls[SIDE_OUTPUT], target)) ||
	    !pointers_admit(check, label->function, DEFECT_RETURN_ADDRESS, LEVEL_ERROR))
		return;
	g_autofree char *holder = pointers_describe(check, label->slot->place);
	comparison_report_at(check->comparison,
			     (Spot){DEFECT_RETURN_ADDRESS,
				    LEVEL_ERROR,
				    {label->target, target},
				    label->function,
				    {0}},
			     "%s held the return address of a call, which %s returns elsewhere",
			     holder, may_be_copied ? "under promotion" : "now");
}

void pointers_check_return_addresses(PointerCheck *check)
{
	if (!check->input->machine || !check->output->machine)
		return;
	Calls calls[SIDE_COUNT];
	for (Side side = 0; side < SIDE_COUNT; side++)
		calls[side] = (Calls){check->pairing->images[side], g_hash_table_new(NULL, NULL),
				      g_hash_table_new(NULL, NULL)};

	/* Of the labels that a function jumps to, some may follow a call, but hardly all. */
	g_autoptr(GArray) labels = list_lone_labels(check);
	const LabelInSlot *next = (const LabelInSlot *)labels->data, *end = next + labels->len;
	while (next < end) {
		const LabelInSlot *first = next;
		bool all_follow_calls = true;
		for (; next < end && next->function == first->function; next++)
			all_follow_calls &=
				call_before(&calls[SIDE_INPUT], next->target) != CALL_NONE;
		for (; all_follow_calls && first < next; first++)
			judge_label(check, calls, first);
	}

	for (Side side = 0; side < SIDE_COUNT; side++) {
		g_hash_table_unref(calls[side].routines);
		g_hash_table_unref(calls[side].calls);
	}
}
