/* One training process's profile, which may have been killed while it wrote. */
#pragma once

#include "profiles/line_reader.h"

typedef struct {
	uint64_t records, torn;
	uint64_t first_torn; /* Its line. */
	const char *tear;    /* What is wrong with that. */
	const char *untidy;  /* The first thing that is only spelled otherwise; or NULL. */
	bool is_unended;     /* Its last record may have lost digits. */
} RawProfile;

/* `copy_path`, unless NULL, receives the whole lines in their order. */
bool raw_profile_read(const char *path, const char *copy_path, RawProfile *raw, GError **error);
