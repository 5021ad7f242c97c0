#include "facts/facts.h"

#include <unistd.h>

#include "facts/facts_json.h"
#include "process/resources.h"
#include "support/files.h"

/* Facts, findings, functions, machine, flaws, mends, profile_is_unreadable, refusal. */
#define ANSWER_TYPE "(sa(uuayauaay)a(aaytb)uaayaaybay)"

typedef struct {
	const Command *command;
	const Program *bolt;
	Scope scope;
} Question;

static GVariant *pack_findings(const Inputs *inputs)
{
	size_t count = 0;
	const Hazard *table = hazard_table(&count);
	g_autoptr(GPtrArray) findings = hazards_evaluate(inputs);
	GVariantBuilder list;
	g_variant_builder_init(&list, G_VARIANT_TYPE("a(uuayauaay)"));
	for (guint i = 0; i < findings->len; i++) {
		const Finding *finding = findings->pdata[i];
		GVariantBuilder flags;
		g_variant_builder_init(&flags, G_VARIANT_TYPE("au"));
		for (guint place = 0; place < inputs->command->arguments->len; place++)
			if (arguments_contain(finding->flags,
					      inputs->command->arguments->pdata[place]))
				g_variant_builder_add(&flags, "u", place);
		g_variant_builder_add(&list, "(uu^ayau@aay)", (guint32)(finding->hazard - table),
				      finding->level, finding->detail ? finding->detail : "",
				      &flags, strings_to_variant(finding->functions));
	}
	return g_variant_builder_end(&list);
}

static GVariant *pack_functions(const Inputs *inputs)
{
	GVariantBuilder list;
	g_variant_builder_init(&list, G_VARIANT_TYPE("a(aaytb)"));
	for (guint i = 0; i < inputs->ranked->len; i++) {
		const RankedFunction *function = &g_array_index(inputs->ranked, RankedFunction, i);
		if (function->selected)
			g_variant_builder_add(&list, "(@aaytb)",
					      strings_to_variant(function->elf->names),
					      function->samples, function->processed);
	}
	return g_variant_builder_end(&list);
}

/* Adds one entry to each list; an empty one when there is nothing to mend. */
static void describe_compression(const Inputs *inputs, Strings *flaws, Strings *mends)
{
	const char *compression = inputs->elf ? inputs->elf->compression : NULL;
	const char *input = inputs->command->input;
	if (!compression) {
		strings_add(flaws, "");
		strings_add(mends, "");
		return;
	}
	strings_addf(flaws, "debug sections of %s compressed with %s", input, compression);
	strings_addf(mends, "decompress the debug sections in a copy of %s", input);
}

static void describe_profile(const Inputs *inputs, Strings *flaws, Strings *mends)
{
	const Profile *profile = inputs->profile;
	g_autoptr(Strings) lines = strings_new();
	g_autoptr(Strings) changes = strings_new();
	bool mendable = profile && !profile->bolt_reads_all && !profile_is_unreadable(profile);
	if (mendable && profile->torn.count && profile->format == PROFILE_FDATA) {
		g_autofree char *torn = blemishes_describe(&profile->torn);
		strings_add(lines, torn);
		strings_addf(changes, "leave out %" G_GUINT64_FORMAT " torn line%s, %s,",
			     profile->torn.count, plural(profile->torn.count), torn);
	}
	if (mendable && profile->untidy.count) {
		g_autofree char *untidy = blemishes_describe(&profile->untidy);
		strings_add(lines, untidy);
		strings_addf(changes, "tidy %s", untidy);
	}
	g_autofree char *flaw = strings_join(lines, " and ");
	g_autofree char *change = strings_join(changes, " and ");
	const char *path = lines->len ? inputs->command->profile : "";
	strings_addf(flaws, "%s%s%s", flaw, lines->len ? " of " : "", path);
	strings_addf(mends, "%s%s%s", change, lines->len ? " in a copy of " : "", path);
}

static void answer(void *data)
{
	const Question *question = data;
	g_autoptr(Inputs) inputs =
		inputs_gather(question->command, question->bolt, question->scope);
	g_autoptr(json_t) json = facts_json(inputs);
	g_autofree char *facts_text = json_dumps(json, JSON_COMPACT);
	g_autoptr(Strings) flaws = strings_new();
	g_autoptr(Strings) mends = strings_new();
	describe_compression(inputs, flaws, mends);
	describe_profile(inputs, flaws, mends);
	bool refused = g_error_matches(inputs->profile_error, PROFILE_ERROR, PROFILE_ERROR_LIMIT);
	g_autofree char *refusal = refused ? g_strdup_printf("%s: %s", question->command->profile,
							     inputs->profile_error->message)
					   : g_strdup("");
	g_autoptr(GVariant) packed =
		g_variant_new("(s@*@*u@*@*b^ay)", facts_text, pack_findings(inputs),
			      pack_functions(inputs), inputs->elf ? inputs->elf->machine : 0,
			      strings_to_variant(flaws), strings_to_variant(mends),
			      inputs->profile && profile_is_unreadable(inputs->profile), refusal);
	write_all(STDOUT_FILENO, g_variant_get_data(packed), g_variant_get_size(packed));
}

static char *unless_empty(const char *text)
{
	return *text ? g_strdup(text) : NULL;
}

static void unpack_findings(GVariantIter *list, const Command *command, Facts *facts)
{
	size_t count = 0;
	const Hazard *table = hazard_table(&count);
	guint32 row = 0, level = 0, place = 0;
	const char *detail = NULL;
	GVariantIter *flags = NULL;
	GVariant *functions = NULL;
	/* Not g_variant_iter_loop(), which in GLib 2.74 frees the borrowed string. */
	while (g_variant_iter_next(list, "(uu^&ayau@aay)", &row, &level, &detail, &flags,
				   &functions)) {
		Finding *finding = finding_new(&table[row]);
		finding->level = level;
		finding->detail = unless_empty(detail);
		while (g_variant_iter_next(flags, "u", &place))
			g_ptr_array_add(finding->flags, command->arguments->pdata[place]);
		g_ptr_array_unref(finding->functions);
		finding->functions = strings_from_variant(functions);
		g_ptr_array_add(facts->findings, finding);
		g_variant_iter_free(flags);
		g_variant_unref(functions);
	}
}

static void unpack_functions(GVariantIter *list, Facts *facts)
{
	GVariant *names = NULL;
	guint64 samples = 0;
	gboolean processed = FALSE;
	while (g_variant_iter_loop(list, "(@aaytb)", &names, &samples, &processed)) {
		Function *function = g_new0(Function, 1);
		*function = (Function){strings_from_variant(names), samples, processed};
		for (guint i = 0; i < function->names->len; i++)
			g_hash_table_insert(facts->indices, function->names->pdata[i],
					    GUINT_TO_POINTER(facts->functions->len));
		g_ptr_array_add(facts->functions, function);
	}
}

static void unpack(const GString *bytes, const Command *command, Facts *facts)
{
	g_autoptr(GVariant) packed = g_variant_new_from_data(
		G_VARIANT_TYPE(ANSWER_TYPE), bytes->str, bytes->len, TRUE, NULL, NULL);
	g_autoptr(GVariantIter) findings = NULL;
	g_autoptr(GVariantIter) functions = NULL;
	g_auto(GStrv) flaws = NULL;
	g_auto(GStrv) mends = NULL;
	const char *json = NULL, *refusal = NULL;
	gboolean unreadable = FALSE;
	g_variant_get(packed, "(&sa(uuayauaay)a(aaytb)u^aay^aayb^&ay)", &json, &findings,
		      &functions, &facts->machine, &flaws, &mends, &unreadable, &refusal);
	facts->json = json_loads(json, 0, NULL);
	unpack_findings(findings, command, facts);
	unpack_functions(functions, facts);
	for (Mend mend = 0; mend < MEND_COUNT; mend++) {
		facts->flaws[mend] = unless_empty(flaws[mend]);
		facts->mends[mend] = unless_empty(mends[mend]);
	}
	facts->profile_is_unreadable = unreadable;
	facts->refusal = unless_empty(refusal);
}

static void function_free(gpointer function)
{
	g_ptr_array_unref(((Function *)function)->names);
	g_free(function);
}

Facts *facts_gather(Supervisor *supervisor, const Command *command, const Program *bolt,
		    GError **error)
{
	static const char *const gaps[] = {"the debug info could not be inspected",
					   "the binary could not be inspected",
					   "the inputs could not be inspected"};
	g_autoptr(Facts) facts = g_new0(Facts, 1);
	facts->findings = g_ptr_array_new_with_free_func((GDestroyNotify)finding_free);
	facts->functions = g_ptr_array_new_with_free_func(function_free);
	facts->indices = g_hash_table_new(g_str_hash, g_str_equal);

	for (Scope scope = SCOPE_ALL; scope < SCOPE_COUNT; scope++) {
		ChildExit exit;
		Question question = {command, bolt, scope};
		/* The limits are far above any real need: they only end a parser that runs away. */
		ChildSpec spec = {.function = answer,
				  .function_data = &question,
				  .separate_stderr = true,
				  .timeout = 60 + file_megabytes(command->input) +
					     file_megabytes(command->profile),
				  .memory_limit = resources_free_memory(false) / 2};
		g_autoptr(GString) bytes =
			supervisor_run(supervisor, &spec, G_MAXINT32, &exit, error);
		if (!bytes)
			return NULL;
		if (child_succeeded(&exit)) {
			unpack(bytes, command, facts);
			break;
		}
		text_set(&facts->gap, gaps[scope]);
	}
	return g_steal_pointer(&facts);
}

void facts_free(Facts *facts)
{
	json_decref(facts->json);
	g_ptr_array_unref(facts->findings);
	g_hash_table_unref(facts->indices);
	g_ptr_array_unref(facts->functions);
	for (Mend mend = 0; mend < MEND_COUNT; mend++) {
		g_free(facts->flaws[mend]);
		g_free(facts->mends[mend]);
	}
	g_free(facts->refusal);
	g_free(facts->gap);
	g_free(facts);
}

bool facts_find(const Facts *facts, const char *name, guint *index)
{
	gpointer value = NULL;
	bool known = g_hash_table_lookup_extended(facts->indices, name, NULL, &value);
	*index = GPOINTER_TO_UINT(value);
	return known;
}
