/* What a binary tells about its program, for someone who must decide whether to post it. */
#pragma once

#include "analysis/elf/image.h"
#include "support/text.h"

typedef struct {
	Strings *functions;		    /* Those that have a body. */
	Strings *origins;		    /* What the original binary calls each of them. */
	Strings *symbols, *strings, *files; /* Less the names that are made up. */
} Remains;

Remains remains_read(const char *path, const Image *image, const Image *original);
void remains_clear(Remains *remains);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Remains, remains_clear)

#define REMAINS_VARIANT "(aayaayaayaayaay)"
GVariant *remains_to_variant(const Remains *remains);
Remains remains_from_variant(GVariant *variant);
