/* The conditions of the hazard table that need a look at the inputs. */
#pragma once

#include "facts/hazard.h"

typedef bool HazardTest(const Inputs *inputs, Finding *finding);

/* The binary. */
HazardTest input_is_unreadable, input_is_processed, input_is_stripped, lacks_relocations,
	has_gnu_stack, has_relr, has_unsorted_plt, lacks_flag_word, lacks_finalizer, has_go_runtime,
	signs_return_addresses;

/* Its functions. */
HazardTest has_computed_gotos, has_packed_labels, is_fixed_and_dynamic, has_address_taken_twins,
	has_frame_pointers, has_cold_fragments, has_rc4_options, has_parted_got_loads,
	has_relaxed_loads, has_named_stubs;

/* Its debug info. */
HazardTest has_compressed_debug_info, calls_into_file_zero_units, has_duplicate_file_tables,
	has_dwarf5, has_address_table, mixes_dwarf64;

/* The profile. */
HazardTest profile_cannot_be_read, profile_is_torn, profile_is_untidy, profile_does_not_match,
	profile_needs_all_functions, profile_has_late_keys;

/* The command. */
HazardTest has_flag_of_other_version, skips_and_picks, skips_local_without_number,
	overwrites_profile, bolt_is_behind_link;

/* For a fault that only its log gives away. */
HazardTest cannot_be_foreseen;
