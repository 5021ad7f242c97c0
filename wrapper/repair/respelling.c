#include "repair/respelling.h"

#include "bolt/spelling.h"

Changes *respellings_for(const Trial *refused)
{
	const Plan *plan = refused->plan;
	g_autofree char *complaint = strings_join(refused->failure->errors, "\n");
	g_autoptr(Changes) changes = changes_new();
	for (guint i = 0; i < plan->arguments->len; i++) {
		const Argument *flag = plan->arguments->pdata[i];
		if (!*flag->name || !spelling_is_named_in(flag, complaint))
			continue;
		const Respelling *respelling = spelling_for(flag);
		if (!respelling || !respelling->replacement)
			return NULL;
		g_ptr_array_add(changes,
				change_respelling(plan->command, flag, respelling->replacement));
	}
	return changes->len ? g_steal_pointer(&changes) : NULL;
}

Changes *respellings_for_version(const Command *command, unsigned version)
{
	Changes *changes = changes_new();
	for (guint i = 0; i < command->arguments->len; i++) {
		const Argument *flag = command->arguments->pdata[i];
		const Respelling *respelling = spelling_for(flag);
		if (respelling && respelling->replacement &&
		    spelling_is_refused_by(respelling, version))
			g_ptr_array_add(changes,
					change_respelling(command, flag, respelling->replacement));
	}
	return changes;
}
