#include "facts/facts.h"

#include "facts/facts_json.h"
#include "process/call.h"
#include "process/resources.h"
#include "support/files.h"

/* Facts, findings, functions, machine, flaws, profile_is_unreadable, refusal. */
#define ANSWER_TYPE "(sa(uubayauaay)a(aaytb)ua(ayayayay)bay)"

typedef struct {
	const Command *command;
	const Program *bolt;
	FlawFinder *find_flaws;
	Scope scope;
} Question;

static GVariant *pack_findings(const Inputs *inputs)
{
	size_t count = 0;
	const Hazard *table = hazard_table(&count);
	g_autoptr(GPtrArray) findings = hazards_evaluate(inputs);
	GVariantBuilder list;
	g_variant_builder_init(&list, G_VARIANT_TYPE("a(uubayauaay)"));
	for (guint i = 0; i < findings->len; i++) {
		const Finding *finding = findings->pdata[i];
		GVariantBuilder flags;
		g_variant_builder_init(&flags, G_VARIANT_TYPE("au"));
		for (guint place = 0; place < inputs->command->arguments->len; place++)
			if (arguments_contain(finding->flags,
					      inputs->command->arguments->pdata[place]))
				g_variant_builder_add(&flags, "u", place);
		g_variant_builder_add(&list, "(uub^ayau@aay)", (guint32)(finding->hazard - table),
				      finding->level, finding->is_remote,
				      finding->detail ? finding->detail : "", &flags,
				      strings_to_variant(finding->functions));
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

static void clear_flaw(gpointer data)
{
	Flaw *flaw = data;
	g_free(flaw->mend);
	g_free(flaw->what);
	g_free(flaw->cure);
	g_free(flaw->loss);
}

static GArray *flaws_new(void)
{
	GArray *flaws = g_array_new(FALSE, FALSE, sizeof(Flaw));
	g_array_set_clear_func(flaws, clear_flaw);
	return flaws;
}

static GVariant *pack_flaws(const Inputs *inputs, FlawFinder *find_flaws)
{
	g_autoptr(GArray) flaws = flaws_new();
	if (find_flaws)
		find_flaws(inputs, flaws);

	GVariantBuilder list;
	g_variant_builder_init(&list, G_VARIANT_TYPE("a(ayayayay)"));
	for (guint i = 0; i < flaws->len; i++) {
		const Flaw *flaw = &g_array_index(flaws, Flaw, i);
		g_variant_builder_add(&list, "(^ay^ay^ay^ay)", flaw->mend, flaw->what, flaw->cure,
				      flaw->loss ? flaw->loss : "");
	}
	return g_variant_builder_end(&list);
}

static GVariant *answer(const void *data)
{
	const Question *question = data;
	g_autoptr(Inputs) inputs =
		inputs_gather(question->command, question->bolt, question->scope);
	g_autoptr(json_t) json = facts_json(inputs);
	g_autofree char *json_text = json_dumps(json, JSON_COMPACT);
	bool refused = g_error_matches(inputs->profile_error, PROFILE_ERROR, PROFILE_ERROR_LIMIT);
	g_autofree char *refusal = refused ? g_strdup_printf("%s: %s", question->command->profile,
							     inputs->profile_error->message)
					   : g_strdup("");
	return g_variant_new("(s@*@*u@*b^ay)", json_text, pack_findings(inputs),
			     pack_functions(inputs), inputs->elf ? inputs->elf->machine : 0,
			     pack_flaws(inputs, question->find_flaws),
			     inputs->profile && profile_is_unreadable(inputs->profile), refusal);
}

static void unpack_findings(GVariantIter *list, const Command *command, Facts *facts)
{
	size_t count = 0;
	const Hazard *table = hazard_table(&count);
	guint32 row = 0, level = 0, place = 0;
	gboolean is_remote = FALSE;
	const char *detail = NULL;
	GVariantIter *flags = NULL;
	GVariant *functions = NULL;
	/* Not g_variant_iter_loop(), which in GLib 2.74 frees the borrowed string. */
	while (g_variant_iter_next(list, "(uub^&ayau@aay)", &row, &level, &is_remote, &detail,
				   &flags, &functions)) {
		Finding *finding = finding_new(&table[row]);
		finding->level = level;
		finding->is_remote = is_remote;
		finding->detail = text_unless_empty(detail);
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
	while (g_variant_iter_loop(list, "(@aaytb)", &names, &samples, &processed))
		facts_add_function(facts,
				   (Function){strings_from_variant(names), samples, processed});
}

static void unpack_flaws(GVariantIter *list, Facts *facts)
{
	Flaw flaw;
	const char *loss = NULL;
	while (g_variant_iter_next(list, "(^ay^ay^ay^&ay)", &flaw.mend, &flaw.what, &flaw.cure,
				   &loss)) {
		flaw.loss = text_unless_empty(loss);
		g_array_append_val(facts->flaws, flaw);
	}
}

static void unpack(GVariant *packed, const Command *command, Facts *facts)
{
	g_autoptr(GVariantIter) findings = NULL;
	g_autoptr(GVariantIter) functions = NULL;
	g_autoptr(GVariantIter) flaws = NULL;
	const char *json = NULL, *refusal = NULL;
	gboolean unreadable = FALSE;
	g_variant_get(packed, "(&sa(uubayauaay)a(aaytb)ua(ayayayay)b^&ay)", &json, &findings,
		      &functions, &facts->machine, &flaws, &unreadable, &refusal);

	facts->json = json_loads(json, 0, NULL);
	unpack_findings(findings, command, facts);
	unpack_functions(functions, facts);
	unpack_flaws(flaws, facts);
	facts->profile_is_unreadable = unreadable;
	facts->refusal = text_unless_empty(refusal);
}

static void function_free(gpointer function)
{
	g_ptr_array_unref(((Function *)function)->names);
	g_free(function);
}

Facts *facts_new(void)
{
	Facts *facts = g_new0(Facts, 1);
	facts->findings = g_ptr_array_new_with_free_func((GDestroyNotify)finding_free);
	facts->functions = g_ptr_array_new_with_free_func(function_free);
	facts->indices = g_hash_table_new(g_str_hash, g_str_equal);
	facts->flaws = flaws_new();
	facts->demands = g_ptr_array_new();
	return facts;
}

void facts_add_function(Facts *facts, Function function)
{
	for (guint i = 0; i < function.names->len; i++)
		g_hash_table_insert(facts->indices, function.names->pdata[i],
				    GUINT_TO_POINTER(facts->functions->len));
	g_ptr_array_add(facts->functions, g_memdup2(&function, sizeof function));
}

Facts *facts_gather(Supervisor *supervisor, const Command *command, const Program *bolt,
		    FlawFinder *find_flaws, GError **error)
{
	static const char *const gaps[] = {"the debug info could not be inspected",
					   "the binary could not be inspected",
					   "the inputs could not be inspected"};
	g_autoptr(Facts) facts = facts_new();
	facts->bolt_major = bolt->major;
	for (guint i = 0; i < command->arguments->len; i++) {
		Argument *flag = command->arguments->pdata[i];
		if (argument_is_demand(flag) || argument_is_gate(flag))
			g_ptr_array_add(facts->demands, flag);
	}

	for (Scope scope = SCOPE_ALL; scope < SCOPE_COUNT; scope++) {
		Question question = {command, bolt, find_flaws, scope};
		/* The limits are far above any real need: they only end a parser that runs away. */
		CallSpec spec = {answer, &question, ANSWER_TYPE,
				 60 + file_megabytes(command->input) +
					 file_megabytes(command->profile),
				 resources_free_memory(false) / 2};
		g_autoptr(Call) call = call_run(supervisor, &spec, "inspects the inputs", error);
		if (!call)
			return NULL;
		if (call_result(call)->answer) {
			unpack(call_result(call)->answer, command, facts);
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
	g_array_unref(facts->flaws);
	g_ptr_array_unref(facts->demands);
	g_free(facts->refusal);
	g_free(facts->gap);
	g_free(facts);
}

const Flaw *facts_flaw(const Facts *facts, const char *mend)
{
	for (guint i = 0; facts && i < facts->flaws->len; i++)
		if (g_str_equal(g_array_index(facts->flaws, Flaw, i).mend, mend))
			return &g_array_index(facts->flaws, Flaw, i);
	return NULL;
}

bool facts_find(const Facts *facts, const char *name, guint *index)
{
	gpointer value = NULL;
	bool known = g_hash_table_lookup_extended(facts->indices, name, NULL, &value);
	*index = GPOINTER_TO_UINT(value);
	return known;
}
