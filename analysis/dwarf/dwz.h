/* What dwz 0.15 would do to a file. It is not run. */
#pragma once

#include "analysis/dwarf/audit.h"

/* Why it would refuse the audited file, as a phrase; or NULL. */
char *dwz_obstacle(const DwarfAudit *audit);
