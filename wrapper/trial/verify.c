#include "trial/verify.h"

#include <string.h>
#include <unistd.h>

#include "analysis/dwarf_survey.h"
#include "analysis/elf_check.h"
#include "analysis/elf_note.h"
#include "support/error.h"
#include "support/files.h"

#define BOLT_NOTE ".note.bolt_info"

/*
 * The child prints lines of "TAG TEXT". The tag is the name of the check that failed, or one of
 * these. The last verdict counts, so one is printed ahead of each step that may kill the child.
 */
#define GOOD "good"
#define WARNING "warning"
#define TROUBLE "trouble"

static void G_GNUC_PRINTF(2, 3) tell(const char *tag, const char *format, ...)
{
	va_list values;
	va_start(values, format);
	g_autofree char *text = g_strdup_vprintf(format, values);
	va_end(values);
	g_autofree char *printable = text_printable(text);
	g_autofree char *line = g_strconcat(tag, " ", printable, "\n", NULL);
	write_all(STDOUT_FILENO, line, strlen(line));
}

/* By replacement, since a script in BOLT's place may have changed the name or added arguments. */
static bool restore_note(const VerifyJob *job)
{
	const Invocation *invocation = job->invocation;
	g_autofree char *text = elf_note_text(invocation->output, BOLT_NOTE);
	if (!text)
		return true;
	g_autofree char *recorded =
		g_strconcat("command line: ", invocation->recorded[0], " ", NULL);
	g_autofree char *wanted = g_strconcat("command line: ", invocation->wanted[0], " ", NULL);
	g_autofree char *named = text_replace(text, recorded, wanted);
	g_autofree char *restored =
		text_replace(named, invocation->recorded[1], invocation->wanted[1]);
	if (strstr(restored, invocation->folder) && strstr(restored, "command line: ")) {
		*strstr(restored, "command line: ") = '\0';
		char *whole = g_strconcat(restored, wanted, invocation->wanted[1], NULL);
		g_free(restored);
		restored = whole;
	}
	g_autoptr(GError) error = NULL;
	if (elf_note_replace(invocation->output, BOLT_NOTE, restored, &error) &&
	    (job->bolt_major != 15 ||
	     elf_note_order_by_size(invocation->output, BOLT_NOTE, &error)))
		return true;
	tell(TROUBLE, "cannot write the output: %s", error->message);
	return false;
}

static bool check_profile(const VerifyJob *job)
{
	if (!job->discarded_from)
		return true;
	tell("profile", "BOLT discarded the profile from line %" G_GUINT64_FORMAT " on",
	     job->discarded_from);
	g_autoptr(Profile) profile = job->profile ? profile_read(job->profile, NULL) : NULL;
	return profile && profile->bolt_reads_all &&
	       profile->untidy.count; /* Only noise was lost. */
}

static bool check_elf(const VerifyJob *job)
{
	g_autoptr(GError) error = NULL;
	g_autoptr(ElfFile) input = elf_file_open(job->input, NULL);
	g_autofree char *inherited = input ? elf_check_rewrite(input, input) : NULL;

	tell("elf", "the output is broken: libelf dies on it");
	g_autoptr(ElfFile) output = elf_file_open(job->invocation->output, &error);
	g_autofree char *defect =
		output ? elf_check_rewrite(input, output) : g_strdup(error->message);
	if (defect) {
		tell("elf", "the output is broken: %s", defect);
		return false;
	}
	if (job->debug_info && elf_section_named(output, ".zdebug_info")) {
		tell("debug-info",
		     "the output's debug info is stale: BOLT copied .zdebug_info unread");
		return false;
	}
	if (input && elf_segment_of_type(input, PT_GNU_STACK) &&
	    !elf_segment_of_type(output, PT_GNU_STACK))
		tell(WARNING, "gnu-stack-consumed");
	return restore_note(job);
}

static DwarfSurvey *survey_input(const VerifyJob *job, SurveyDepth depth)
{
	tell(GOOD, "debug info that libdwarf dies on was not readable in the first place");
	return dwarf_survey(job->input, depth);
}

static DwarfSurvey *survey_output(const VerifyJob *job, SurveyDepth depth)
{
	tell("debug-info", "the output's debug info is unreadable: libdwarf dies on it");
	return dwarf_survey(job->invocation->output, depth);
}

static bool has_lost(const DwarfSurvey *before, const DwarfSurvey *after)
{
	return after->readable_units < before->readable_units ||
	       (before->readable_units && before->has_line_section && !after->has_line_section);
}

static bool check_debug_info(const VerifyJob *job)
{
	g_autoptr(DwarfSurvey) before = survey_input(job, SURVEY_HEADERS);
	if (!before->readable_units)
		return true;
	g_autoptr(DwarfSurvey) after =
		survey_output(job, job->sample_debug_info ? SURVEY_SAMPLE : SURVEY_ALL);
	if (has_lost(before, after)) { /* Unless the input has the same damage. */
		dwarf_survey_free(before);
		before = survey_input(job, SURVEY_ALL);
	}
	if (has_lost(before, after)) {
		tell("debug-info",
		     "the output's debug info is unreadable: %u of %u units are left (%s)",
		     after->readable_units, before->readable_units,
		     after->problem ? after->problem : "sections are missing");
		return false;
	}
	if (after->duplicate_file_tables < before->duplicate_file_tables)
		tell(WARNING, "gcc-dwarf5-file-tables");
	return true;
}

void verify_run(void *data)
{
	const VerifyJob *job = data;
	if (!g_file_test(job->invocation->output, G_FILE_TEST_IS_REGULAR)) {
		tell("missing", "BOLT exited 0 and wrote no output");
		return;
	}
	if (!check_profile(job))
		return;
	tell(GOOD, "an input that libelf dies on gives nothing to compare with");
	bool is_elf = job->is_binary && job->input && elf_is_elf(job->input);
	if (!is_elf || (check_elf(job) && (!job->debug_info || check_debug_info(job))))
		tell(GOOD, "verified");
}

Failure *verify_read(const char *printed, Strings *warnings, GError **error)
{
	g_auto(GStrv) lines = g_strsplit(printed, "\n", -1);
	const char *tag = TROUBLE, *text = "the output could not be verified";
	for (char **line = lines; *line; line++) {
		char *space = strchr(*line, ' ');
		if (!space)
			continue;
		*space = '\0';
		if (g_str_equal(*line, WARNING)) {
			strings_add_unique(warnings, space + 1);
		} else {
			tag = *line;
			text = space + 1;
		}
	}
	if (g_str_equal(tag, TROUBLE))
		fail(error, "%s", text);
	return g_str_equal(tag, GOOD) || g_str_equal(tag, TROUBLE) ? NULL
								   : failure_of_output(tag, text);
}
