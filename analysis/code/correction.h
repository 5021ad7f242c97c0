/* What a check knows that a place of the output should have been. Mends write it. */
#pragma once

#include <glib.h>
#include <stdint.h>

typedef enum {
	CORRECTION_BYTES, /* The low `size` bytes of `value`. */
	/* An exception from the call there must end the program. `value` is the input's return
	 * address. Of size 0, it only asks for the code's exception table to be written anew. */
	CORRECTION_TERMINATE,
	CORRECTION_LANDING_PAD, /* `value` is that of the call there. */
} CorrectionKind;

typedef struct {
	uint64_t address, size;
	uint64_t value;
	uint32_t kind;	   /* CorrectionKind */
	uint32_t rests_on; /* As for a Defect. */
} Correction;

static inline GArray *corrections_new(void)
{
	return g_array_new(FALSE, FALSE, sizeof(Correction));
}
