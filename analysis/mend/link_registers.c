/* RISC-V's millicode returns through t0, and BOLT makes every call link through ra. */
#include "analysis/code/pairing.h"
#include "analysis/code/references.h"
#include "analysis/mend/output.h"

typedef struct {
	Mender *mender;
	const Pairing *pairing;
	GHashTable *links; /* The register by which the input calls each entry that has its own. */
	unsigned count;
} Relinker;

static void note_link(const Sweep *sweep, void *data)
{
	const Instruction *call = &sweep->instruction;
	if (call->links_otherwise && call->target)
		g_hash_table_insert(((Relinker *)data)->links, GSIZE_TO_POINTER(call->target),
				    GUINT_TO_POINTER(call->writes[0].reg));
}

static void relink(const Sweep *sweep, void *data)
{
	enum { WORD = 4, DESTINATION = 7, SOURCE = 15, REGISTER = 31 };
	Relinker *relinker = data;
	const Instruction *call = &sweep->instruction;
	const Entry *entry = pairing_entry(relinker->pairing, SIDE_OUTPUT, call->target);
	uint32_t link = GPOINTER_TO_UINT(g_hash_table_lookup(
		relinker->links,
		GSIZE_TO_POINTER(entry ? entry->addresses[SIDE_INPUT] : call->target)));
	if (call->kind != INSTRUCTION_CALL || call->links_otherwise || !link || call->length % WORD)
		return;
	uint32_t words[2] = {0}; /* jal; or auipc and jalr. */
	memcpy(words, image_bytes(sweep->image, call->address, call->length), call->length);
	words[0] = (words[0] & ~(REGISTER << DESTINATION)) | link << DESTINATION;
	words[1] = (words[1] & ~(REGISTER << DESTINATION | REGISTER << SOURCE)) |
		   link << DESTINATION | link << SOURCE;
	relinker->count +=
		elf_edit_patch_loaded(relinker->mender->edit, call->address, words, call->length);
}

static char *apply(Mender *mender)
{
	g_autoptr(Pairing) pairing = pairing_new(mender->input, mender->output);
	if (!pairing || pairing->images[SIDE_OUTPUT]->machine != &riscv_machine)
		return NULL;
	g_autoptr(GHashTable) links = g_hash_table_new(NULL, NULL);
	Relinker relinker = {mender, pairing, links, 0};
	sweep_users(pairing->images[SIDE_INPUT], NULL, note_link, &relinker);
	sweep_users(pairing->images[SIDE_OUTPUT], NULL, relink, &relinker);
	return relinker.count
		       ? g_strdup_printf("gave %u call%s of millicode the link register back",
					 relinker.count, plural(relinker.count))
		       : NULL;
}

const OutputMend link_registers_mend = {"link-registers", "calls of millicode", PART_CODE,
					.apply = apply, .goes_alone = true};
