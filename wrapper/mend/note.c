#include "mend/note.h"

#include <string.h>

#include "analysis/elf/note.h"
#include "analysis/elf/order.h"

#define LEAD "command line: "

static const NoteName bolt_note = {".note.bolt_info", "BOLT revision: "};

/* By replacement, since a script in BOLT's place may have changed the name or added arguments. */
static char *restored_text(const NoteMend *mend, const char *text)
{
	g_autofree char *recorded = g_strconcat(LEAD, mend->recorded.program, " ", NULL);
	g_autofree char *wanted = g_strconcat(LEAD, mend->wanted.program, " ", NULL);
	g_autofree char *named = text_replace(text, recorded, wanted);
	g_autofree char *restored =
		text_replace(named, mend->recorded.arguments, mend->wanted.arguments);
	if (!strstr(restored, mend->private_folder) || !strstr(restored, LEAD))
		return g_steal_pointer(&restored);

	*strstr(restored, LEAD) = '\0';
	return g_strconcat(restored, wanted, mend->wanted.arguments, NULL);
}

/* A healthy run asks a script for its version only here, where the bytes depend on it. */
static bool orders_by_size(const Program *bolt)
{
	if (bolt->major)
		return bolt->major == 15;
	g_autoptr(Supervisor) supervisor = supervisor_new();
	Program asked = *bolt;
	asked.version = NULL;
	program_ask_version(&asked, supervisor);
	g_free(asked.version);
	return asked.major == 15;
}

static bool restore_order(const NoteMend *mend, int64_t growth, GError **error)
{
	g_autoptr(ElfFile) file = elf_file_open(mend->output, error);
	const ElfSection *note = file ? elf_section_named(file, bolt_note.section) : NULL;
	if (!note)
		return file != NULL;
	return !elf_order_is_stale(file, note->name, note->header.sh_size - (uint64_t)growth) ||
	       !orders_by_size(mend->bolt) ||
	       elf_order_restore(file, mend->output, note->name, error);
}

static int64_t stored_size(const char *text)
{
	return (int64_t)(strlen(text) + 3) / 4 * 4;
}

bool note_restore(const NoteMend *mend, GError **error)
{
	g_autofree char *text = elf_note_text(mend->output, &bolt_note, error);
	if (!text)
		return !*error;
	g_autofree char *restored = restored_text(mend, text);
	return elf_note_replace(mend->output, &bolt_note, restored, error) &&
	       restore_order(mend, stored_size(restored) - stored_size(text), error);
}
