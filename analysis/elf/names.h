/* The names that BOLT gives to symbols. */
#pragma once

#include "analysis/elf/image.h"

/* Takes the name. */
typedef void NameVisitor(const ElfSymbol *entry, char *name, void *data);

/* By address, and there a global first. A local has `name/N`, and then `name/FILE/N`. */
void image_visit_names(const Image *image, NameVisitor *visit, void *data);
