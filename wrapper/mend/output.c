#include "mend/output.h"

/* What adds to the file comes before what orders its headers. Ends with NULL. */
static const OutputMend *const mends[] = {
	&debug_constants_mend, &unwind_mend,	      &end_symbol_mend,
	&plt_order_mend,       &program_headers_mend, NULL,
};

const OutputMend *output_mend_named(const char *id)
{
	const OutputMend *const *mend = mends;
	while (*mend && !g_str_equal((*mend)->id, id))
		mend++;
	return *mend;
}

const OutputMend *output_mend_for(const char *defect_kind)
{
	const OutputMend *const *mend = mends;
	while (*mend && !g_strv_contains((*mend)->kinds, defect_kind))
		mend++;
	return *mend;
}

bool output_mends_apply(const Strings *ids, const MendedOutput *files, Strings *done,
			GError **error)
{
	for (const OutputMend *const *mend = mends; *mend && !*error; mend++) {
		char *deed =
			strings_contain(ids, (*mend)->id) ? (*mend)->apply(files, error) : NULL;
		if (deed)
			g_ptr_array_add(done, deed);
	}
	return !*error;
}
