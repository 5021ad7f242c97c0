#include "report/explanation_text.h"

#include <string.h>

#include "bolt/function_names.h"

enum { LINES_SHOWN = 20 };

static void write_list(Page *page, const char *label, const Strings *lines)
{
	for (guint i = 0; i < MIN(lines->len, LINES_SHOWN); i++)
		page_taken_field(page, i ? "" : label,
				 g_strdup_printf("%.400s", (const char *)lines->pdata[i]));
	if (lines->len > LINES_SHOWN)
		page_taken_field(page, "",
				 g_strdup_printf("and %u more, which --guard-report=FILE lists",
						 lines->len - LINES_SHOWN));
}

static void write_failure(Page *page, const Explanation *explanation)
{
	const Failure *failure = explanation->failure;
	const char *kind = kind_id(failure->kind);
	g_autofree char *claim =
		text_capture(failure->message, "Assertion [`']?(.*?)'? failed\\.?$");
	g_autofree char *source = text_capture(failure->message, "([^\\s/]{1,255}:\\d+): ");
	g_autoptr(Strings) rest = strings_new();
	for (guint i = 0; i < explanation->errors->len; i++)
		if (!g_str_equal(explanation->errors->pdata[i], failure->message))
			strings_add(rest, explanation->errors->pdata[i]);

	if (claim) {
		page_taken_field(page, "failure",
				 g_strdup_printf("%s (an assertion failed%s%s)", kind,
						 source ? " at " : "", source ? source : ""));
		page_taken_field(page, "asserted", g_strdup_printf("%.400s", claim));
		write_list(page, "errors", rest);
	} else if (rest->len && rest->len < explanation->errors->len) {
		page_field(page, "failure", kind);
		write_list(page, "errors", explanation->errors);
	} else {
		page_taken_field(page, "failure",
				 g_strdup_printf("%s (%.400s)", kind, failure->message));
		write_list(page, "errors", rest);
	}
}

static void write_suspect(Page *page, guint number, const Suspect *suspect)
{
	g_autofree char *flags = strings_join(suspect->flags, ", ");
	page_line(page, "%s", "");
	page_line(page, "Suspect %u, not confirmed: %s%s%s", number, suspect->id,
		  *flags ? ": " : "", flags);
	page_field(page, "cause", suspect->cause);
	page_field(page, "remedy", suspect->remedy);
	for (guint i = 0; i < suspect->changes->len; i++)
		page_field(page, i ? "" : "here", suspect->changes->pdata[i]);
	page_field(page, "report", suspect->url);
}

static void write_run(Page *page, const Explanation *explanation)
{
	page_line(page, "%s %s %s", explanation->tool,
		  explanation->version ? explanation->version : "(version unknown)",
		  explanation->failure->kind == KIND_BAD_OUTPUT ? "wrote a doubtful output"
								: "failed");
	page_taken_field(page, "command",
			 explanation->words ? shell_line(explanation->words) : NULL);
	write_failure(page, explanation);
	page_field(page, "stage", explanation->place);
	const Part *part = explanation->part;
	if (part && part->work)
		page_taken_field(page, "stack",
				 g_strconcat("in the part of BOLT that ", part->work, NULL));
	if (explanation->flags->len)
		page_taken_field(page, "flags", strings_join(explanation->flags, " "));

	g_autoptr(Strings) functions = strings_new();
	for (guint i = 0; i < explanation->functions->len; i++)
		g_ptr_array_add(functions, function_readable(explanation->functions->pdata[i]));
	write_list(page, "function", functions);
	page_field(page, "node", explanation->node);
	write_list(page, "later", explanation->other_failures);
	if (explanation->is_quoted)
		page_field(page, "note",
			   "only a title or a sentence has this error; the tool's own output would "
			   "say more");
}

void explanation_write(Page *page, const Explanation *explanation)
{
	static const char *const advice[] = {
		[HELP_RESCUE] = "To get past it, run this where the command ran:",
		[HELP_BISECT] = "To settle it, run this where the command ran:",
		[HELP_VERIFY] = "BOLT can exit 0 with a broken output. To check this one:",
	};
	if (explanation->failure)
		write_run(page, explanation);
	else
		page_line(page,
			  "No failure of BOLT or another LLVM tool was recognised in this log.");
	unsigned harmless = explanation->harmless_errors;
	if (harmless)
		page_taken_field(page, "note",
				 g_strdup_printf("BOLT carried on after %u line%s with BOLT-ERROR, "
						 "leaving that code as it was",
						 harmless, plural(harmless)));

	for (guint i = 0; i < explanation->suspects->len; i++)
		write_suspect(page, i + 1, explanation->suspects->pdata[i]);
	if (explanation->failure && !explanation->suspects->len) {
		page_line(page, "%s", "");
		page_line(page, "Nothing in this log sets a known fault apart.");
		page_field(page, "try", explanation->part ? explanation->part->next_step : NULL);
	}
	if (explanation->helping_command) {
		page_line(page, "%s", "");
		page_line(page, "%s", advice[explanation->help]);
		page_line(page, "  %s", explanation->helping_command);
	}
}
