/* Reads every entry, expression and list of a file's debug info, and counts what is wrong. */
#pragma once

#include "analysis/dwarf/flaws.h"

/* Never NULL. The sections must outlast it. */
DwarfAudit *dwarf_audit(const DwarfSections *sections);
void dwarf_audit_free(DwarfAudit *audit);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DwarfAudit, dwarf_audit_free)
