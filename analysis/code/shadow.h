/* Runs in the output what a tour runs in the input, by the proofs' matches. */
#pragma once

#include "analysis/code/front_end.h"
#include "analysis/code/proof.h"
#include "analysis/code/tour.h"

typedef struct Shadow Shadow;

/* `proofs` has one for each of the pairing's functions. The output must have a machine. */
Shadow *shadow_new(const Pairing *pairing, const Proof *proofs, FrontEnd *front_end);
void shadow_free(Shadow *shadow);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Shadow, shadow_free)

void shadow_follow(Shadow *shadow, const Move *move);

/* Runs a move in code of the input's shape that lies `shift` bytes further on. */
void move_run(const Move *move, uint64_t shift, FrontEnd *front_end);
