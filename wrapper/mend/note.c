#include "mend/note.h"

#include <string.h>

#include "analysis/elf_note.h"
#include "support/text.h"

#define BOLT_NOTE ".note.bolt_info"
#define LEAD "command line: "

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

bool note_restore(const NoteMend *mend, GError **error)
{
	g_autofree char *text = elf_note_text(mend->output, BOLT_NOTE);
	if (!text)
		return true;
	g_autofree char *restored = restored_text(mend, text);
	return elf_note_replace(mend->output, BOLT_NOTE, restored, error) &&
	       (mend->bolt_major != 15 || elf_note_order_by_size(mend->output, BOLT_NOTE, error));
}
