#include "job/mistake.h"

#include <string.h>

#include "bolt/refusal.h"
#include "mend/mend.h"
#include "repair/respelling.h"
#include "support/foreign_format.h"

bool mistake_is_plain(const Session *session, const Trial *failed)
{
	const Command *command = session->command;
	Blame blame = failed->failure->blame;
	if (blame == BLAME_USER || !command->tool->rewrites)
		return blame == BLAME_USER;
	if (refusal_in(failed->failure, failed->plan->arguments))
		return true;

	g_autoptr(Changes) respellings = blame == BLAME_OPTIONS ? respellings_for(failed) : NULL;
	return (blame == BLAME_OPTIONS && !respellings) || !command->input ||
	       (elf_is_not_elf(command->input) && !elf_is_mach_o(command->input)) ||
	       (command->profile && !g_file_test(command->profile, G_FILE_TEST_EXISTS)) ||
	       (session->publishes && session->destination.kind == DESTINATION_UNUSABLE);
}

static bool has_keys_past_mending(const Session *session, const Failure *failure)
{
	if (!session->settings->never_mends && facts_flaw(session->facts, profile_keys_mend.id))
		return false;
	for (guint i = 0; i < failure->errors->len; i++)
		if (strstr(failure->errors->pdata[i], "unknown key"))
			return true;
	return false;
}

static char *mistake_in_profile(const Session *session, const Failure *failure)
{
	const Facts *facts = session->facts;
	const char *profile = session->command->profile;
	const char *format = profile ? file_foreign_format(profile) : NULL;
	if (format)
		return g_strdup_printf("the profile %s is %s", profile, format);
	if (profile && has_keys_past_mending(session, failure))
		return g_strdup("the profile is in the YAML format of a newer BOLT; use the BOLT "
				"that wrote it, or the fdata format");
	if (profile && !g_file_test(profile, G_FILE_TEST_IS_REGULAR))
		return g_strdup_printf("the profile %s is not a regular file, which BOLT needs",
				       profile);

	bool about_profile = failure->position.stage == STAGE_READ_PROFILE ||
			     strstr(failure->message, "profile");
	if (facts->refusal && about_profile)
		return g_strdup(facts->refusal);
	for (guint i = 0; facts->profile_is_unreadable && i < facts->findings->len; i++) {
		const Finding *finding = facts->findings->pdata[i];
		if (g_str_equal(finding->hazard->id, "unreadable-profile"))
			return g_strdup_printf("the profile is not worth mending: %s",
					       finding->detail);
	}
	return NULL;
}

char *mistake_in_inputs(const Session *session, const Failure *failure)
{
	enum { FIRST_TO_INSTRUMENT_OTHERS = 18 };
	const Facts *facts = session->facts;
	if (!facts)
		return NULL;

	/* An older BOLT does not say so: it crashes. */
	unsigned major = session->bolt->major;
	if (arguments_enable(session->command->arguments, "instrument") && facts->machine &&
	    facts->machine != EM_X86_64 && major && major < FIRST_TO_INSTRUMENT_OTHERS)
		return g_strdup_printf("BOLT %u can instrument only x86-64 code", major);
	return mistake_in_profile(session, failure);
}

void mistake_note(Outcome *outcome, const Failure *failure, const char *reason, bool was_shown)
{
	const Refusal *refusal = refusal_in(failure, outcome->command->arguments);
	if (refusal && !reason)
		reason = refusal->reason;

	const char *input = outcome->command->input,
		   *format = input ? file_foreign_format(input) : NULL;
	g_autofree char *of_input = format ? g_strdup_printf("%s is %s", input, format) : NULL;
	if (!reason)
		reason = of_input;

	outcome->result = RESULT_FAILED;
	outcome->status = failure->status;
	text_set(&outcome->mistake, reason ? reason : failure->message);
	if (!was_shown)
		strings_add_all(outcome->mistake_lines, failure->errors);
	if (reason)
		strings_addf(outcome->mistake_lines, "boltguard: %s", reason);
}
