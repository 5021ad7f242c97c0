/* Writes .eh_frame and .eh_frame_hdr anew, after all else that is loaded. */
#pragma once

#include "analysis/elf/edit.h"
#include "analysis/unwind/derive.h"

/*
 * `entries` are NewEntry, by address and apart. No old entry for the same code is left. An index is
 * written if there was one, or with `adds_index`. False, with nothing edited, when the file's
 * encodings do not allow it.
 */
bool frame_section_rewrite(ElfEdit *edit, const Image *image, const GArray *entries,
			   bool adds_index);

/* Leaves only these FrameEntries of the file's .eh_frame, and of its index, in their old room. */
bool frame_section_shrink(ElfEdit *edit, const Image *image, const GArray *entries);
