/* Runs in the output what a trace runs in the input, by the proofs' matches. */
#pragma once

#include "analysis/footprint/front_end.h"
#include "analysis/footprint/trace.h"
#include "analysis/prove/proof.h"

typedef struct Replay Replay;

/* `proofs` has one for each of the pairing's functions. The output must have a machine. */
Replay *replay_new(const Pairing *pairing, const Proof *proofs, FrontEnd *front_end);
void replay_free(Replay *replay);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Replay, replay_free)

void replay_follow(Replay *replay, const Move *move);

/* Runs a move in code of the input's shape that lies `shift` bytes further on. */
void move_run(const Move *move, uint64_t shift, FrontEnd *front_end);
