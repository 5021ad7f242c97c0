/* What the C and C++ libraries promise of their functions, by name. */
#pragma once

#include "analysis/prove/callee.h"

void promises_add(Callee *callee, RegisterSet saved);
