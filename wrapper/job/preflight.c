#include "job/preflight.h"

#include "analysis/arch/machine.h"
#include "analysis/elf/mach_o.h"
#include "mend/mend.h"
#include "process/call.h"
#include "run/copies.h"

static bool must_prove(const Session *session)
{
	return session->settings->verify != VERIFY_BASIC &&
	       !(session->accepted_risks & ALLOW_UNPROVED);
}

static char *obstacle_in_mach_o(const char *path)
{
	g_autoptr(GError) refusal = NULL;
	g_autoptr(ElfFile) file = mach_o_open(path, &refusal);
	return g_strdup(!file && refusal->domain == ANALYSIS_ERROR ? refusal->message : "");
}

/* Why nothing can be proved, or "", and the ids of the mends. What is no binary is BOLT's to
 * refuse. */
static GVariant *read_input(const void *data)
{
	const Session *session = data;
	g_autoptr(Strings) mends = strings_new();
	g_autoptr(ElfFile) binary = elf_file_open(session->command->input, NULL);
	bool is_linked =
		binary && (binary->header.e_type == ET_EXEC || binary->header.e_type == ET_DYN);
	if (is_linked && session->mends_outputs)
		mends_find_certain(session->command, binary, mends);
	bool is_decoded =
		!is_linked || (elf_is_native64(binary) && machine_for(binary->header.e_machine));
	g_autofree char *obstacle = elf_is_mach_o(session->command->input)
					    ? obstacle_in_mach_o(session->command->input)
					    : g_strdup(is_decoded ? "" : UNDECODED_REASON);
	return g_variant_new("(s@*)", obstacle, strings_to_variant(mends));
}

/* An input that is past mending goes to BOLT as it is. */
static bool add_mend(const Session *session, const char *id, Plan **plan, GError **error)
{
	g_autoptr(Plan) mended = plan_with_one(*plan, change_mending(id));
	if (copies_path(session, TARGET_BINARY, mended->mends, error)) {
		plan_unref(*plan);
		*plan = g_steal_pointer(&mended);
	}
	return !*error;
}

bool preflight_run(const Session *session, Preflight *preflight, GError **error)
{
	*preflight = (Preflight){plan_new(session->command), NULL};
	if (!session->writes_binary || !session->command->tool->rewrites ||
	    !session->command->input || !(must_prove(session) || session->mends_outputs))
		return true;
	CallSpec spec = {read_input, session, "(saay)", .timeout = 60 + session->input_megabytes};
	g_autoptr(Call) call = call_run(session->supervisor, &spec, "reads the input", error);
	if (!call || !call_result(call)->answer)
		return call != NULL;

	const char *obstacle = NULL;
	g_autofree const char **mends = NULL;
	g_variant_get(call_result(call)->answer, "(&s^a&ay)", &obstacle, &mends);
	if (*obstacle && must_prove(session))
		preflight->obstacle = g_strdup(obstacle);
	for (const char **id = mends; *id && !preflight->obstacle; id++) {
		const Mend *mend = mend_named(*id);
		if (mend->prevents_failure && (!session->publishes || session->settings->bundle))
			break;
		if (mend->may_hide_crash && session->settings->bundle)
			continue;
		if (!add_mend(session, *id, &preflight->plan, error))
			return false;
	}
	return true;
}

void preflight_clear(Preflight *preflight)
{
	g_clear_pointer(&preflight->plan, plan_unref);
	g_free(preflight->obstacle);
}
