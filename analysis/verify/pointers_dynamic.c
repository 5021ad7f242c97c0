/* What the loader acts on: the entry point, the dynamic tags and the dynamic relocations. */
#include <inttypes.h>
#include <string.h>

#include "analysis/elf/headers.h"
#include "analysis/elf/loaded.h"
#include "analysis/verify/pointers.h"
#include "support/hash.h"

static void judge_hook(PointerCheck *check, const char *holder, uint64_t before, uint64_t after)
{
	if (!moves_is_in_runtime(check->moves, after))
		pointers_judge(check, &(Pointer){{0, 0}, {before, after}, USE_TRANSFER, holder});
}

/* The loader takes the first DT_RELACOUNT relocations for relative without a look at their type. */
static bool counts_only_relative(const Image *image, const GArray *tags)
{
	uint64_t count = elf_dynamic_value(tags, DT_RELACOUNT);
	const uint8_t *bytes =
		count <= elf_dynamic_value(tags, DT_RELASZ) / sizeof(Elf64_Rela)
			? elf_bytes_at_address(image->file, elf_dynamic_value(tags, DT_RELA),
					       count * sizeof(Elf64_Rela))
			: NULL;
	uint64_t first_info = 0;
	for (uint64_t i = 0; bytes && i < count; i++) {
		Elf64_Rela entry;
		memcpy(&entry, bytes + i * sizeof entry, sizeof entry);
		first_info = i ? first_info : entry.r_info;
		if (entry.r_info != first_info || ELF64_R_SYM(entry.r_info))
			return false;
	}
	return bytes || !count;
}

static bool is_tag_kept(const Elf64_Dyn *before, const Elf64_Dyn *after)
{
	/* -plt makes the binding immediate. */
	uint64_t may_gain = before->d_tag == DT_FLAGS	  ? DF_BIND_NOW
			    : before->d_tag == DT_FLAGS_1 ? DF_1_NOW
							  : 0;
	return before->d_tag == after->d_tag &&
	       (before->d_tag == DT_RELACOUNT || after->d_un.d_val == before->d_un.d_val ||
		after->d_un.d_val == (before->d_un.d_val | may_gain));
}

static void check_tags(PointerCheck *check)
{
	g_autoptr(GArray) old_tags = elf_loaded_dynamic(check->input->file);
	g_autoptr(GArray) new_tags = elf_loaded_dynamic(check->output->file);
	for (guint i = 0; i < old_tags->len; i++) {
		const Elf64_Dyn *before = &g_array_index(old_tags, Elf64_Dyn, i);
		Elf64_Dyn after =
			i < new_tags->len ? g_array_index(new_tags, Elf64_Dyn, i) : (Elf64_Dyn){0};
		Elf64_Dyn expected =
			elf_entry_following_table(check->input->file, check->output->file, *before);
		if (before->d_tag == after.d_tag &&
		    (after.d_tag == DT_INIT || after.d_tag == DT_FINI))
			judge_hook(check, after.d_tag == DT_INIT ? "DT_INIT" : "DT_FINI",
				   before->d_un.d_ptr, after.d_un.d_ptr);
		else if (!is_tag_kept(&expected, &after) &&
			 pointers_admit(check, NULL, DEFECT_DYNAMIC_TAG, LEVEL_ERROR))
			comparison_report(check->comparison, DEFECT_DYNAMIC_TAG, LEVEL_ERROR,
					  "dynamic tag 0x%" PRIx64 " = 0x%" PRIx64
					  " has become 0x%" PRIx64 " = 0x%" PRIx64,
					  (uint64_t)before->d_tag, before->d_un.d_val,
					  (uint64_t)after.d_tag, after.d_un.d_val);
	}
	if (!counts_only_relative(check->output, new_tags) &&
	    counts_only_relative(check->input, old_tags))
		comparison_report(check->comparison, DEFECT_DYNAMIC_TAG, LEVEL_ERROR,
				  "DT_RELACOUNT counts relocations that are not relative");
}

static const char *symbol_name(const Image *image, const DynamicRelocation *relocation)
{
	return relocation->symbol
		       ? g_array_index(image->dynamic_symbols, ElfSymbol, relocation->symbol).name
		       : "";
}

static char *describe_relocation(const Image *image, const DynamicRelocation *relocation)
{
	if (!relocation)
		return g_strdup("no relocation");
	g_autofree char *type = relocation->type ? g_strdup_printf("type %u", relocation->type)
						 : g_strdup("packed");
	return g_strdup_printf("%s, %s+0x%" PRIx64, type,
			       relocation->symbol ? symbol_name(image, relocation) : "base",
			       (uint64_t)relocation->addend);
}

static void report_relocation(PointerCheck *check, const DynamicRelocation *before,
			      const DynamicRelocation *after, uint64_t place)
{
	uint64_t target = 0, old_place = before ? before->place : place;
	const FunctionPair *function =
		before && dynamic_relocation_target(check->input, before, &target)
			? pairing_function_at(check->pairing, SIDE_INPUT, target)
			: NULL;
	if (!pointers_admit(check, function, DEFECT_DYNAMIC_RELOCATION, LEVEL_ERROR))
		return;
	g_autofree char *holder = pointers_describe(check, old_place);
	g_autofree char *old_text = describe_relocation(check->input, before);
	g_autofree char *new_text = describe_relocation(check->output, after);
	Spot spot = {DEFECT_DYNAMIC_RELOCATION,
		     LEVEL_ERROR,
		     {old_place, place},
		     function,
		     {old_text, new_text}};
	comparison_report_at(check->comparison, spot, "the dynamic relocation of %s %s", holder,
			     !after    ? "is lost"
			     : !before ? "is new"
				       : "has changed");
	if (pointers_correct_relocations(check))
		comparison_mark_corrected(check->comparison);
}

/* On AArch64, BOLT may name a function by another of its symbols. The targets are compared later.
 */
static bool names_same_symbol(const PointerCheck *check, const DynamicRelocation *before,
			      const DynamicRelocation *after)
{
	if (g_str_equal(symbol_name(check->input, before), symbol_name(check->output, after)))
		return true;
	uint64_t target = 0, other = 0;
	const GArray *symbols = check->input->dynamic_symbols;
	return after->symbol < symbols->len &&
	       !elf_symbol_can_be_interposed(
		       check->input->file,
		       &g_array_index(symbols, ElfSymbol, before->symbol).symbol) &&
	       !elf_symbol_can_be_interposed(
		       check->input->file,
		       &g_array_index(symbols, ElfSymbol, after->symbol).symbol) &&
	       dynamic_relocation_target(check->input, before, &target) &&
	       dynamic_relocation_target(check->input, after, &other) && target == other &&
	       image_routine_at(check->input, target);
}

static void compare_relocations(PointerCheck *check, const DynamicRelocation *before,
				const DynamicRelocation *after, uint64_t place)
{
	/* The runtime of -instrument takes the place of a hook, and calls that itself. */
	if (after && after->type == before->type && !after->symbol &&
	    region_holds_hooks(image_region_at(check->input, before->place)) &&
	    moves_is_in_runtime(check->moves, (uint64_t)after->addend))
		return;
	if (!after || before->type != after->type ||
	    (!before->is_relative &&
	     (before->addend != after->addend || !names_same_symbol(check, before, after)))) {
		report_relocation(check, before, after, place);
		return;
	}

	/* The address that a symbol of data has is for the check of symbols. */
	Pointer pointer = {{before->place, place}, .use = USE_VALUE};
	if (!dynamic_relocation_target(check->input, before, &pointer.targets[SIDE_INPUT]) ||
	    (!before->is_relative && !image_routine_at(check->input, pointer.targets[SIDE_INPUT])))
		return;
	dynamic_relocation_target(check->output, after, &pointer.targets[SIDE_OUTPUT]);
	const FunctionPair *resolver =
		elf_relocation_kind(check->input->file, before->type).role == RELOCATION_RESOLVER
			? pairing_function_at(check->pairing, SIDE_INPUT,
					      pointer.targets[SIDE_INPUT])
			: NULL;
	if (resolver) {
		pointers_notes(check, resolver)->is_resolver = true;
		pointer.use = USE_TRANSFER;
	} else if (region_holds_hooks(image_region_at(check->input, before->place))) {
		pointer.use = USE_TRANSFER;
	}
	pointers_judge(check, &pointer);
}

/* What a relocation writes, wherever it is. Labels all count as one: they have no known partner. */
static uint64_t digest_of(const PointerCheck *check, Side side, const DynamicRelocation *relocation)
{
	const Image *image = check->pairing->images[side];
	uint64_t value = (uint64_t)relocation->addend;
	if (relocation->is_relative && image_is_code(image, value) &&
	    !pairing_entry(check->pairing, side, value))
		value = 0;
	else if (relocation->is_relative && side == SIDE_INPUT)
		value = moves_forward(check->moves, value);
	return hash_pair(hash_pair(relocation->type, g_str_hash(symbol_name(image, relocation))),
			 value);
}

/* A function's pool of constants may lie past its size. */
static const FunctionPair *rewritten_owner(const PointerCheck *check, uint64_t place)
{
	const Span *pool = span_holding(check->input->islands, place);
	const FunctionPair *function = pairing_function_at(check->pairing, SIDE_INPUT, place);
	for (uint64_t back = 1; pool && !function && back <= 2ULL * WHOLE; back++)
		function = pairing_function_at(check->pairing, SIDE_INPUT, pool->address - back);
	return function && function->is_rewritten ? function : NULL;
}

static void check_relocations(PointerCheck *check)
{
	const GArray *old = check->input->dynamic_relocations;
	const GArray *new = check->output->dynamic_relocations;
	g_autofree bool *is_matched = g_new0(bool, new->len + 1);
	g_autoptr(GPtrArray) carried = g_ptr_array_new(); /* By the constants of rewritten code. */
	for (guint i = 0; i < old->len; i++) {
		const DynamicRelocation *before = &g_array_index(old, DynamicRelocation, i);
		if (i + 1 < old->len && before[1].place == before->place)
			continue;
		if (rewritten_owner(check, before->place)) {
			g_ptr_array_add(carried, (DynamicRelocation *)before);
			continue;
		}
		uint64_t place = moves_forward(check->moves, before->place);
		const DynamicRelocation *after = image_dynamic_relocation(check->output, place);
		compare_relocations(check, before, after, place);
		if (after)
			is_matched[after - (const DynamicRelocation *)new->data] = true;
	}

	g_autoptr(AddressSet) in_new_code = address_set_new();
	for (guint i = 0; i < new->len; i++) {
		const DynamicRelocation *after = &g_array_index(new, DynamicRelocation, i);
		if (is_matched[i])
			continue;
		if (carried->len && image_is_code(check->output, after->place))
			address_set_add(in_new_code, digest_of(check, SIDE_OUTPUT, after));
		else if (!image_dynamic_relocation(check->input, after->place))
			report_relocation(check, NULL, after, after->place);
	}
	for (guint i = 0; i < carried->len; i++) {
		const DynamicRelocation *before = carried->pdata[i];
		const FunctionPair *owner = rewritten_owner(check, before->place);
		if (!address_set_has(in_new_code, digest_of(check, SIDE_INPUT, before)) &&
		    pointers_admit(check, owner, DEFECT_DYNAMIC_RELOCATION, LEVEL_ERROR))
			comparison_report_at(
				check->comparison,
				(Spot){DEFECT_DYNAMIC_RELOCATION, LEVEL_ERROR, .function = owner},
				"an address among its code is no longer relocated");
	}
}

/* A stub tells the loader the number of its relocation, so a lazy call's must keep its place. */
static void check_plt_order(PointerCheck *check)
{
	g_autoptr(GArray) old = elf_loaded_plt_relocations(check->input->file, NULL);
	g_autoptr(GArray) new = elf_loaded_plt_relocations(check->output->file, NULL);
	guint count = elf_binds_lazily(check->output->file) ? MIN(old->len, new->len) : 0;
	for (guint i = 0; i < count; i++) {
		const Elf64_Rela *before = &g_array_index(old, Elf64_Rela, i);
		const DynamicRelocation *call =
			image_dynamic_relocation(check->input, before->r_offset);
		if (!call || before->r_offset == g_array_index(new, Elf64_Rela, i).r_offset ||
		    elf_relocation_kind(check->input->file, call->type).role !=
			    RELOCATION_LAZY_CALL)
			continue;
		comparison_report(
			check->comparison, DEFECT_PLT_ORDER, LEVEL_ERROR,
			"the PLT's relocations have another order, so the first call of %s "
			"is bound to something else",
			symbol_name(check->input, call));
		return;
	}
}

void pointers_check_dynamic(PointerCheck *check)
{
	judge_hook(check, "the entry point", check->input->file->header.e_entry,
		   check->output->file->header.e_entry);
	check_tags(check);
	check_relocations(check);
	check_plt_order(check);
}
