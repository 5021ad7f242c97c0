/*
 * BOLT also moves functions that only an FDE shows, and gives them no symbol. They are paired by
 * what refers to them and by what they hold. That is a guess, which the proof then tests.
 */
#pragma once

#include "analysis/elf/image.h"

/*
 * Adds a symbol to both images for each pair, by BOLT's name for it. `known` has the input's and
 * the output's address of each named function. Returns whether there was any.
 */
bool unnamed_functions_add(Image *input, Image *output, const GArray *known, bool moves_functions);
