/* Writes the .dwo files of split units, in the places where BOLT put its own. */
#pragma once

#include "analysis/debug/lists.h"

typedef struct {
	bool is_known;	    /* Not when BOLT packs them into a .dwp file. */
	const char *folder; /* NULL for beside the input's. */
} SplitPlace;

typedef struct SplitFiles SplitFiles;

SplitFiles *split_files_new(SplitPlace place);
/* Removes those that were not published. */
void split_files_free(SplitFiles *files);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SplitFiles, split_files_free)

/* Writes the file of a skeleton's unit under a name of its own, and leads the skeleton to where it
 * will be. */
bool split_files_translate(SplitFiles *files, const ListWriter *skeleton);
bool split_files_publish(SplitFiles *files);
