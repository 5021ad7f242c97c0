/* What verification found, for people. */
#pragma once

#include "analysis/verify/defect.h"

/* "error: code: f+0x12: what is wrong", then the two sides and the source line, indented. */
Strings *finding_lines(const Defect *defect);

/* The lines of the first few defects of each kind and level, and of the first unproved functions.
 */
Strings *findings_summary(const Verification *verification, guint most_of_a_kind);

/* "4657 functions rewritten: 4655 proved, 1 unproved, 1 refuted; 1 error, 2 warnings" */
char *findings_counts(const Verification *verification);

/* Whether a defect is among the first of its kind and level. */
bool finding_is_shown(const Verification *verification, guint index, guint most_of_a_kind);

/* One example of each kind of defect, and the unproved functions; NULL when there are none. */
char *findings_in_a_line(const Verification *verification);
