/* What the C and C++ libraries promise of their functions, by name. */
#pragma once

#include "analysis/prove/summary.h"

void promises_add(Callee *callee, RegisterSet saved);
