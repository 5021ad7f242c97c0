/* An earlier report whose faults `check` accepts. */
#pragma once

#include "job/outcome.h"

typedef struct Baseline Baseline;

Baseline *baseline_read(const char *path, GError **error);
Baseline *baseline_parse(const char *text, size_t size, GError **error);
void baseline_free(Baseline *baseline);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Baseline, baseline_free)

/* Marks the accepted faults, and warns of those that have gone. */
void baseline_apply(const Baseline *baseline, Outcome *outcome);
