#include "analysis/verify/check.h"

/* Defects of one level are listed in this order, and the first is the one that is repaired first.
 */
const Check checks[] = {
	{"structure", check_profile, CHECK_FIRST | CHECK_BASIC, ALL_PARTS},
	{"structure", check_files, CHECK_FIRST | CHECK_BASIC, ALL_PARTS},
	{"structure", check_structure, CHECK_FIRST | CHECK_BASIC, ALL_PARTS},
	{"structure", check_layout, 0, PART_HEADERS | PART_DYNAMIC},
	{"code", check_code, 0, PARTS_OF_THE_PROOF},
	{"code", check_folds, 0, PARTS_OF_THE_PROOF},
	{"pointer", check_pointers, 0, PART_CODE | PART_HEADERS | PART_DYNAMIC},
	{"pointer", check_labels, 0, PART_CODE},
	{"identity", check_identity, 0, PART_CODE},
	{"symbols", check_symbols, 0, PART_CODE | PART_HEADERS | PART_DYNAMIC},
	{"unwind", check_unwind_index, 0, PART_CODE | PART_HEADERS | PART_UNWIND},
	{"exceptions", check_exception_encoding, 0, PARTS_OF_THE_PROOF},
	{"hardening", check_hardening, CHECK_BASIC, PART_HEADERS | PART_DYNAMIC},
	{"debug-info", check_debug_info, CHECK_BASIC, PART_CODE | PART_DEBUG_INFO},
	{"packaging", check_stripping, CHECK_BASIC, PART_HEADERS},
	{"footprint", measure_footprint, 0, PART_CODE},
	{0},
};
