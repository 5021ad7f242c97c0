/* Unwind rules for one function, from its code. An old rule stays wherever it is right. */
#pragma once

#include "analysis/unwind/walk.h"

typedef struct {
	FrameEntry entry; /* The old one, or a blank one. */
	GByteArray *program;
} NewEntry;

/* A NewEntry for each that must change or be added. NULL if none, or one cannot be written. */
GArray *frame_derive(const FrameRequest *request, FrameWalk *walk);
