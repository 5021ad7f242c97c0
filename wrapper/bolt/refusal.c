#include "bolt/refusal.h"

#include <string.h>

/* clang-format off */
static const Refusal refusals[] = {
	/* The user's gates. */
	{"stale-threshold", "stale functions exceed", NULL},
	{"fail-on-invalid-padding", "of invalid code padding", NULL},
	{"strict", "unclaimed PC-relative relocation", NULL},
	{"strict", "cannot be properly disassembled", NULL},
	{"strict", "in current mode", NULL},
	{"strict", "-strict and -lite cannot", NULL},
	{"relocs", "relocations against code are missing", NULL},

	/* Demands that the user has to put right. */
	{"pad-funcs-before", "padding bytes before function", NULL},
	{"update-debug-sections", "required DWO file(s) not found", NULL},
	{"update-debug-sections", "DWO debug information for",
	 "BOLT crashed because a .dwo file is missing; restore it, or say where it is with -comp-dir-override"},

	/* What no flag of ours and no skip can cure. */
	{"instrument", "instrumentation of static binary", NULL},
	{"instrument", "instrumentation runtime libraries require", NULL},
	{"instrument", "instrumentation library does not define", NULL},
	{"instrument", "is not compatible with instrumentation-", NULL},
	{"instrument", "instrumenting binaries using BTI", NULL},
	{"instrument", "unrecognized library format", NULL},
	{"instrument", "DT_FINI", NULL},
	{"instrument", "DT_INIT", NULL},
	{"instrument", "linking object with arch",
	 "BOLT's runtime library is for another machine than the input; name one for the input's with -runtime-instrumentation-lib"},
};
/* clang-format on */

static bool is_set(const Arguments *arguments, const char *name)
{
	const Argument *flag = arguments_find(arguments, name);
	return flag && (argument_is_gate(flag) || argument_is_on(flag));
}

const Refusal *refusal_in(const Failure *failure, const Arguments *arguments)
{
	for (const Refusal *row = refusals; row < refusals + G_N_ELEMENTS(refusals); row++)
		for (guint i = 0; i < failure->errors->len; i++)
			if (strstr(failure->errors->pdata[i], row->message) &&
			    is_set(arguments, row->flag))
				return row;
	return NULL;
}
