#include "report/issue_text.h"

#include <string.h>

#include "report/ci_report.h"
#include "report/wording.h"

enum { LOG_SHOWN = 3000, LISTING_SHOWN = 30000, NAMES_SHOWN = 200 };

static void add_section(GString *markdown, const char *title, const char *text)
{
	g_autofree char *block = markdown_block(text);
	if (*text)
		g_string_append_printf(markdown, "\n## %s\n\n%s", title, block);
}

static void add_names(GString *text, const char *title, const Strings *names)
{
	g_string_append_printf(text, "%s:%s\n", title, names->len ? "" : " none");
	for (guint i = 0; i < MIN(names->len, NAMES_SHOWN); i++)
		g_string_append_printf(text, "  %s\n", (const char *)names->pdata[i]);
	if (names->len > NAMES_SHOWN)
		g_string_append_printf(text, "  and %u more\n", names->len - NAMES_SHOWN);
}

static void add_contents(GString *markdown, const Outcome *outcome, const Strings *whole_files)
{
	const Reproducer *reproducer = outcome->reproducer;
	const Remains *remains = &reproducer->remains;
	g_string_append(markdown, "\n## What is left of the program\n\n");
	if (!reproducer->is_reduced) {
		g_string_append_printf(markdown,
				       "Nothing was reduced: the bundle holds the whole %s.\n",
				       outcome->command->tool->inputs_noun);
		return;
	}
	g_string_append(
		markdown,
		"The binary is reduced, and does not run. Other functions are blank or only "
		"return, and\nnames such as `func_1` are made up.\n\n");
	g_autoptr(GString) text = g_string_new(NULL);
	if (remains->functions) {
		add_names(text, "Functions whose code is left", remains->functions);
		add_names(text, "Other symbols", remains->symbols);
		add_names(text, "Strings", remains->strings);
		add_names(text, "File names", remains->files);
	} else {
		g_string_append(text, "What the binary still holds could not be listed.\n");
	}
	add_names(text, "Files that are packed whole", whole_files);
	g_autofree char *block = markdown_block(text->str);
	g_string_append(markdown, block);
}

/* As the bundle's command has them, where a list of functions may be shorter. */
static char *flags_of_cause(const Reproducer *reproducer, const Fault *fault)
{
	g_autoptr(Strings) texts = strings_new();
	for (guint i = 0; i < reproducer->plan->arguments->len; i++) {
		const Argument *flag = reproducer->plan->arguments->pdata[i];
		if (arguments_contain(fault->flags, flag) ||
		    arguments_contain(fault->flags, flag->origin))
			strings_add(texts, flag->text);
	}
	return strings_join(texts, " ");
}

/* These two name no function of the user's. */
static char *cause_in_general(const Reproducer *reproducer, const Fault *fault)
{
	g_autofree char *flags = flags_of_cause(reproducer, fault);
	g_autofree char *passes = strings_join(fault->default_passes, ", ");
	return g_strconcat(*flags ? flags : "no flag", *passes ? "; the default pass " : "", passes,
			   fault->finding ? "\n" : NULL,
			   fault->finding ? fault->finding->hazard->cause : NULL, NULL);
}

static char *repair_in_general(const Repair *repair)
{
	g_autoptr(Strings) steps = strings_new();
	g_autofree char *mends = wording_mends(repair);
	for (guint i = 0; i < repair->removed->len; i++)
		strings_addf(steps, "remove %.*s", (int)strcspn(repair->removed->pdata[i], "="),
			     (const char *)repair->removed->pdata[i]);
	for (guint i = 0; i < repair->added->len; i++)
		strings_addf(steps, "add %s", (const char *)repair->added->pdata[i]);
	if (repair->skipped->len)
		strings_addf(steps, "skip %u function%s", repair->skipped->len,
			     plural(repair->skipped->len));
	if (mends)
		strings_addf(steps, "mend %s", mends);
	return strings_join(steps, "; ");
}

static void add_title(GString *markdown, const Outcome *outcome, const Fault *fault)
{
	g_autofree char *joined = flags_of_cause(outcome->reproducer, fault);
	g_strcanon(joined, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS " -=+.,/", '?');
	g_string_append_printf(markdown,
			       "# %s%s%s%s\n\nThe attached archive has the inputs; "
			       "`./reproduce.sh` runs the command.\n",
			       outcome->command->tool->title_tag, kind_id(fault->failure->kind),
			       *joined ? " with " : "", joined);
	if (fault->failure->by_test)
		g_string_append(
			markdown,
			"BOLT exits 0, and `./output` then behaves differently from the input.\n");
}

static void add_listing(GString *markdown, const char *listing)
{
	const char *end =
		strlen(listing) > LISTING_SHOWN ? strchr(listing + LISTING_SHOWN, '\n') : NULL;
	g_autofree char *shown = end ? g_strdup_printf("%.*s\n(listing.txt has the rest)",
						       (int)(end - listing), listing)
				     : g_strdup(listing);
	add_section(markdown, "Disassembly", shown);
}

char *issue_text(const Outcome *outcome, const IssueParts *parts)
{
	const Reproducer *reproducer = outcome->reproducer;
	const Fault *fault = outcome->faults->pdata[0];
	bool is_reduced = reproducer->is_reduced;
	g_autofree char *failure = reproducer->defect ? g_strdup(reproducer->defect)
						      : wording_failure(reproducer->failure);
	g_autofree char *cause =
		is_reduced ? cause_in_general(reproducer, fault) : wording_cause(fault);
	g_autofree char *repair = !outcome->repair ? g_strdup("")
				  : is_reduced	   ? repair_in_general(outcome->repair)
						   : wording_repair(outcome->repair);
	size_t log_size = strlen(parts->log);

	GString *markdown = g_string_new(NULL);
	add_title(markdown, outcome, fault);
	add_section(markdown, "Failure", failure);
	add_section(markdown, "Cause, by bisection", cause);
	add_section(markdown, "Command", parts->command);
	add_section(markdown, "Workaround", repair);
	add_section(markdown, "Versions", parts->versions);
	add_contents(markdown, outcome, parts->whole_files);
	add_listing(markdown, reproducer->listing ? reproducer->listing : "");
	add_section(markdown, "Stack", parts->stack);
	add_section(markdown, "End of the log", parts->log + log_size - MIN(log_size, LOG_SHOWN));
	return g_string_free(markdown, FALSE);
}
