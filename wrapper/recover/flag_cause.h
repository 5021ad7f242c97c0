/* Finds the flags, and the passes that are on by default, that a fault needs. */
#pragma once

#include "recover/inquiry.h"

/* Sets `flags` and `minimal`, or `flaky`. */
void flag_cause_find(Inquiry *inquiry, Fault *fault);

/* The switches that turn off a default pass which the cause needs. Sets `default_passes`. */
Arguments *default_pass_cause_find(const Inquiry *inquiry, Fault *fault);

/* The first broad switch, from the `*next` on, with which the cause passes; or NULL. */
const DefaultPass *broad_switch_find(const Inquiry *inquiry, Fault *fault, size_t *next);
