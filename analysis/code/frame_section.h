/* Writes .eh_frame and .eh_frame_hdr anew, after all else that is loaded. */
#pragma once

#include "analysis/code/frame_derive.h"

/*
 * `entries` are NewEntry, by address and apart. No old entry for the same code is left. False
 * without an error, and with the file as it was, when its layout or encodings do not allow it.
 */
bool frame_section_rewrite(const char *path, const Image *image, const GArray *entries,
			   GError **error);
