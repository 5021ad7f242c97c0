/*
 * For -simplify-rodata-loads. A load gives a constant if both files have the same bytes there, in a
 * segment that cannot be written, and the loader does not relocate them.
 */
#pragma once

#include "analysis/prove/walk.h"

bool rodata_load(const Walk *walk, Value address, unsigned size, Value *value);
