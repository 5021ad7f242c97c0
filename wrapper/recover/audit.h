/* What `check` points out about a configuration that passes. */
#pragma once

#include "recover/inquiry.h"
#include "recover/result.h"

/* Warns of each -skip-funcs entry without which it still passes. */
void audit_skips(const Inquiry *inquiry, const Trial *passed, Result *result);

/* Warns if `strip` ($STRIP) breaks the output. */
void audit_strip(const Inquiry *inquiry, const Trial *passed, Result *result);
