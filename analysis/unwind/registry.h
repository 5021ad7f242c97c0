/* A static program hands its .eh_frame to the unwinder as it starts, and BOLT leaves it the old. */
#pragma once

#include "analysis/code/pairing.h"

typedef struct {
	bool misleads;	     /* The unwinder finds no rules for rewritten code, or the old ones. */
	bool is_overwritten; /* New code lies where the old rules describe other code. */
	uint64_t table;	     /* The address that is handed over; 0 when no symbol tells. */
} Registration;

Registration frame_registration(const Pairing *pairing);
