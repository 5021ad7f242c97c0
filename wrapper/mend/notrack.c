/*
 * BOLT drops the notrack prefix of a jump table's jump, and leaves no room to put it back. It keeps
 * a rep prefix, so that stands in while BOLT runs.
 */
#include "analysis/code/references.h"
#include "analysis/elf/loaded.h"
#include "mend/mend.h"

enum { NOTRACK = 0x3e, STAND_IN = 0xf3 };

typedef struct {
	ElfEdit *edit; /* NULL only to count. */
	uint8_t from, to;
	unsigned count;
} Exchange;

static void exchange_prefix(const Sweep *sweep, void *data)
{
	Exchange *exchange = data;
	uint64_t address = sweep->instruction.address;
	if (!instruction_is_indirect(&sweep->instruction) ||
	    *image_bytes(sweep->image, address, 1) != exchange->from)
		return;
	exchange->count++;
	if (exchange->edit)
		elf_edit_patch_loaded(exchange->edit, address, &exchange->to, 1);
}

static bool is_certain(const ElfFile *binary, const char *path G_GNUC_UNUSED)
{
	if (binary->header.e_machine != EM_X86_64 ||
	    !(elf_protection_features(binary) & GNU_PROPERTY_X86_FEATURE_1_IBT))
		return false;
	g_autoptr(Image) image = image_read(binary);
	Exchange exchange = {.from = NOTRACK};
	if (image)
		sweep_prefixed_transfers(image, NOTRACK, exchange_prefix, &exchange);
	return exchange.count;
}

static bool find(const Inputs *inputs, Flaw *flaw)
{
	const char *input = inputs->command->input;
	g_autoptr(ElfFile) binary = inputs->elf ? elf_file_open(input, NULL) : NULL;
	if (!binary || !is_certain(binary, input))
		return false;
	flaw->what = g_strdup_printf("notrack prefixes in %s, which is marked for IBT", input);
	flaw->cure = g_strdup_printf("keep the notrack prefixes of %s by a stand-in", input);
	return true;
}

static bool hide(ElfEdit *edit)
{
	g_autoptr(Image) image = image_read(edit->file);
	Exchange exchange = {edit, NOTRACK, STAND_IN, 0};
	if (image)
		sweep_prefixed_transfers(image, NOTRACK, exchange_prefix, &exchange);
	return exchange.count;
}

static bool write_copy(const char *source, const char *copy, GError **error)
{
	return mend_write_edited(source, copy, hide, error);
}

/* An old copy has no symbol in the output. */
static void restore_old_copy(const Sweep *sweep, void *data)
{
	ElfEdit *output = data;
	const Instruction *jump = &sweep->instruction;
	const uint8_t *before = image_bytes(sweep->image, jump->address, jump->length);
	const uint8_t *after = elf_bytes_at_address(output->file, jump->address, jump->length);
	if (instruction_is_indirect(jump) && after && *before == NOTRACK && *after == STAND_IN &&
	    !memcmp(before + 1, after + 1, jump->length - 1U))
		elf_edit_patch_loaded(output, jump->address, before, 1);
}

static void undo(const ElfFile *input, ElfEdit *output)
{
	g_autoptr(Image) before = image_read(input);
	g_autoptr(Image) after = image_read(output->file);
	if (!before || !after)
		return;
	sweep_prefixed_transfers(after, STAND_IN, exchange_prefix,
				 &(Exchange){output, STAND_IN, NOTRACK, 0});
	sweep_prefixed_transfers(before, NOTRACK, restore_old_copy, output);
}

const Mend notrack_mend = {"notrack",
			   "notrack prefixes",
			   TARGET_BINARY,
			   .find = find,
			   .write = write_copy,
			   .needs_hazard = true,
			   .is_certain = is_certain,
			   .undo = undo};
