#include "report/findings.h"

Strings *finding_lines(const Defect *defect)
{
	Strings *lines = strings_new();
	strings_addf(lines, "%s: %s: %s", level_id(defect->level),
		     defect_traits(defect->kind)->check, defect->message);
	if (defect->before)
		strings_addf(lines, "  input   %s", defect->before);
	if (defect->after)
		strings_addf(lines, "  output  %s", defect->after);
	if (defect->source)
		strings_addf(lines, "  source  %s", defect->source);
	return lines;
}

static bool are_alike(const Defect *a, const Defect *b)
{
	return a->level == b->level && a->kind == b->kind;
}

/* Stops at `enough`. */
static guint count_alike(const Verification *verification, const Defect *defect, guint end,
			 guint enough)
{
	guint count = 0;
	for (guint i = end; i-- > 0 && count < enough;)
		count += are_alike(verification_defect(verification, i), defect);
	return count;
}

bool finding_is_shown(const Verification *verification, guint index, guint most_of_a_kind)
{
	const Defect *defect = verification_defect(verification, index);
	return count_alike(verification, defect, index, most_of_a_kind) < most_of_a_kind;
}

Strings *findings_summary(const Verification *verification, guint most_of_a_kind)
{
	Strings *lines = strings_new();
	for (guint i = 0; i < verification->defects->len; i++) {
		const Defect *defect = verification_defect(verification, i);
		guint earlier = count_alike(verification, defect, i, most_of_a_kind + 1);
		g_autoptr(Strings) own =
			earlier < most_of_a_kind ? finding_lines(defect) : strings_new();
		strings_add_all(lines, own);
		if (earlier == most_of_a_kind)
			strings_addf(lines,
				     "%s: %s: and %u more like that; --guard-report lists them all",
				     level_id(defect->level), defect_traits(defect->kind)->check,
				     count_alike(verification, defect, verification->defects->len,
						 G_MAXUINT) -
					     earlier);
	}

	const GArray *unproved = verification->unproved;
	for (guint i = 0; i < MIN(unproved->len, most_of_a_kind); i++)
		strings_addf(lines, "unproved: %s: %s",
			     g_array_index(unproved, Unproved, i).function,
			     g_array_index(unproved, Unproved, i).reason);
	if (unproved->len > most_of_a_kind)
		strings_addf(lines, "unproved: and %u more", unproved->len - most_of_a_kind);
	return lines;
}

char *findings_counts(const Verification *verification)
{
	unsigned errors = verification_count(verification, LEVEL_ERROR);
	unsigned warnings = verification_count(verification, LEVEL_WARNING);
	unsigned rewritten = verification->rewritten;
	g_autofree char *functions =
		verification->level == VERIFY_BASIC
			? g_strdup("the code was not compared")
			: g_strdup_printf(
				  "%u function%s rewritten: %u proved, %u unproved, %u refuted",
				  rewritten, plural(rewritten), verification->proved,
				  rewritten - verification->proved - verification->refuted,
				  verification->refuted);
	return g_strdup_printf("%s; %u error%s, %u warning%s", functions, errors, plural(errors),
			       warnings, plural(warnings));
}

char *findings_in_a_line(const Verification *verification)
{
	g_autoptr(Strings) parts = strings_new();
	const GArray *defects = verification->defects, *unproved = verification->unproved;
	for (guint i = 0; i < defects->len; i++) {
		const Defect *defect = verification_defect(verification, i);
		if (defect->level != LEVEL_WARNING || !finding_is_shown(verification, i, 1))
			continue;
		guint more = count_alike(verification, defect, defects->len, G_MAXUINT) - 1;
		g_autofree char *rest =
			more ? g_strdup_printf(" (and %u more like it)", more) : NULL;
		g_ptr_array_add(parts, g_strconcat(defect->message, rest, NULL));
	}
	if (verification_obstacle(verification))
		strings_addf(parts, "nothing is proved: %s", verification_obstacle(verification));
	else if (unproved->len)
		strings_addf(parts, "%u function%s not proved, such as %s: %s", unproved->len,
			     unproved->len == 1 ? " is" : "s are",
			     g_array_index(unproved, Unproved, 0).function,
			     g_array_index(unproved, Unproved, 0).reason);
	return parts->len ? strings_join(parts, "; ") : NULL;
}
