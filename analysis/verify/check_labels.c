/*
 * Without relocations, BOLT rewrites a function in its place and leaves the addresses that others
 * hold of its labels. It also takes a label's address in an instruction for a number, and drops the
 * code that only it leads to: the target of __builtin_setjmp, or of a goto out of a nested
 * function.
 */
#include "analysis/code/moves.h"
#include "analysis/code/references.h"
#include "analysis/verify/outside_labels.h"

typedef struct {
	Comparison *comparison;
	AddressSet *unreached;
	GHashTable *reported; /* FunctionPair */

	GArray *labels; /* OutsideLabel */

	const Routine *routine; /* That is being read. */
	GArray *numbers;	/* OutsideLabel: those of its numbers that may be one. */
	bool leaves_frame;	/* It takes another stack, so they are. */
} LabelCheck;

static void judge_number(const Sweep *sweep, const LabelCheck *check)
{
	const Pairing *pairing = check->comparison->pairing;
	const Reference *named = &sweep->references[REFERENCE_IMMEDIATE];
	if (named->use != USE_VALUE || !address_set_has(check->unreached, named->target))
		return;
	const FunctionPair *function = pairing_function_at(pairing, SIDE_INPUT, named->target);
	if (!g_hash_table_add(check->reported, (FunctionPair *)function))
		return;

	g_autofree char *user = image_describe(sweep->image, sweep->instruction.address);
	comparison_report_at(
		check->comparison,
		(Spot){DEFECT_STALE_LABEL, LEVEL_ERROR, {named->target, 0}, function, {0}},
		"%s takes the address of a label whose code is lost", user);
}

/* As a goto out of a nested function does. */
static bool takes_another_stack(const Sweep *sweep)
{
	const Instruction *instruction = &sweep->instruction;
	const Machine *machine = sweep->image->machine;
	uint8_t from = instruction->kind == INSTRUCTION_COPY ? instruction->reads[0].reg
							     : instruction->load.base;
	return instruction->kind <= INSTRUCTION_LOAD && instruction->write_count &&
	       instruction->writes[0].reg == machine->stack_pointer &&
	       from != machine->stack_pointer && from != machine->frame_pointer;
}

static bool starts_instruction(const Image *image, uint64_t address)
{
	uint64_t at = image_routine_at(image, address)->address;
	for (Instruction instruction; at < address;)
		at += image_decode(image, at, &instruction) ? instruction.length : 1;
	return at == address;
}

static void note_reference(const Sweep *sweep, const LabelCheck *check, Reference named)
{
	const Pairing *pairing = check->comparison->pairing;
	const Image *input = sweep->image;
	uint64_t user = sweep->instruction.address;
	if (named.use == USE_NONE || named.use == USE_ACCESS ||
	    named.target - check->routine->address < check->routine->size ||
	    !is_outside_label(pairing, user, named.target) ||
	    function_has_moved(pairing_function_at(pairing, SIDE_INPUT, named.target)))
		return;
	/* Tables among the code are read as instructions too. */
	if (!elf_symbol_is_function(image_symbol(input, check->routine->symbol)) ||
	    !starts_instruction(input, named.target))
		return;
	bool is_certain =
		!named.is_doubtful || image_relocation_in(input, user, sweep->instruction.length);
	/* The proof of a rewritten function follows what it knows to be a label. */
	if (is_certain ? pairing_function_at(pairing, SIDE_INPUT, user)->is_rewritten
		       : image_region_at(input, user)->relocations ||
				 (named.is_absolute && !input->is_fixed))
		return;
	g_array_append_vals(is_certain ? check->labels : check->numbers,
			    &(OutsideLabel){{{named.target, named.target}}, user}, 1);
}

static void read_instruction(const Sweep *sweep, void *data)
{
	LabelCheck *check = data;
	uint64_t address = sweep->instruction.address;
	if (!check->routine || address - check->routine->address >= check->routine->size) {
		check->routine = image_routine_at(sweep->image, address);
		check->leaves_frame = false;
		g_array_set_size(check->numbers, 0);
	}
	judge_number(sweep, check);
	for (unsigned i = 0; i < REFERENCE_COUNT; i++)
		note_reference(sweep, check, sweep->references[i]);
	check->leaves_frame |= takes_another_stack(sweep);
	if (check->leaves_frame && check->numbers->len) {
		g_array_append_vals(check->labels, check->numbers->data, check->numbers->len);
		g_array_set_size(check->numbers, 0);
	}
}

bool check_labels(Comparison *comparison, GError **error G_GNUC_UNUSED)
{
	const Pairing *pairing = comparison->pairing;
	const Proof *proofs = pairing->moves_functions ? NULL : comparison_await_proofs(comparison);
	if (!proofs)
		return true;
	g_autoptr(AddressSet) unreached = address_set_new();
	for (guint i = 0; i < pairing->functions->len; i++)
		for (guint j = 0; proofs[i].unreached && j < proofs[i].unreached->len; j++)
			address_set_add(unreached, g_array_index(proofs[i].unreached, uint64_t, j));

	g_autoptr(GHashTable) reported = g_hash_table_new(NULL, NULL);
	g_autoptr(GArray) labels = g_array_new(FALSE, FALSE, sizeof(OutsideLabel));
	g_autoptr(GArray) numbers = g_array_new(FALSE, FALSE, sizeof(OutsideLabel));
	sweep_users(pairing->images[SIDE_INPUT], NULL, read_instruction,
		    &(LabelCheck){comparison, unreached, reported, labels, .numbers = numbers});
	prove_outside_labels(comparison, labels);
	return true;
}
