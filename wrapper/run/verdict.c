#include "run/verdict.h"

static Failure *failure_of_kind(const Verification *verification, DefectKind kind)
{
	if (kind != DEFECT_UNPROVED)
		return failure_of_output(
			defect_id(kind),
			verification_first_fault(verification, kind, NULL)->message);
	const Unproved *first = &g_array_index(verification->unproved, Unproved, 0);
	g_autofree char *message =
		verification_obstacle(verification)
			? g_strconcat("nothing can be proved: ", first->reason, NULL)
		: verification->unproved->len == 1
			? g_strdup_printf("%s is not proved: %s", first->function, first->reason)
			: g_strdup_printf("%u functions are not proved, such as %s: %s",
					  verification->unproved->len, first->function,
					  first->reason);
	return failure_of_output(defect_id(kind), message);
}

Failure *verification_failure(const Verification *verification, const Failure *sought)
{
	DefectKind kind =
		sought ? verification_fault(verification, failure_defect(sought)) : DEFECT_NONE;
	kind = kind ? kind : verification_fault(verification, DEFECT_NONE);
	return kind ? failure_of_kind(verification, kind) : NULL;
}

GPtrArray *verification_failures(const Verification *verification)
{
	GPtrArray *failures = g_ptr_array_new_with_free_func((GDestroyNotify)failure_free);
	bool seen[DEFECT_KIND_COUNT] = {false};
	for (guint i = 0; i < verification->defects->len; i++) {
		const Defect *defect = verification_defect(verification, i);
		if (!defect_is_fault(defect, verification->level) || seen[defect->kind])
			continue;
		seen[defect->kind] = true;
		g_ptr_array_add(failures, failure_of_kind(verification, defect->kind));
	}
	if (verification_fault(verification, DEFECT_UNPROVED))
		g_ptr_array_add(failures, failure_of_kind(verification, DEFECT_UNPROVED));
	return failures;
}
