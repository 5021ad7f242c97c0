#include "verify/check.h"

/* Defects of one level are listed in this order, and the first is the one that is repaired first.
 */
const Check checks[] = {
	{"structure", check_profile, CHECK_FIRST | CHECK_BASIC},
	{"structure", check_files, CHECK_FIRST | CHECK_BASIC},
	{"structure", check_structure, CHECK_FIRST | CHECK_BASIC},
	{"structure", check_layout, 0},

	{"code", check_code, 0},
	{"pointer", check_pointers, 0},
	{"pointer", check_labels, 0},
	{"identity", check_identity, 0},

	{"symbols", check_symbols, 0},
	{"unwind", check_unwind_index, 0},
	{"exceptions", check_exception_encoding, 0},

	{"hardening", check_hardening, CHECK_BASIC},

	{"debug-info", check_debug_info, CHECK_BASIC | CHECK_OF_DEBUG_INFO},
	{"packaging", check_stripping, 0},
	{"footprint", measure_footprint, 0},
	{0},
};

const FunctionCheck function_checks[] = {
	{"unwind", check_unwind},
	{0},
};
