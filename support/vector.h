/* A growing array for the innermost loops, where a call of g_array_append_vals() is most of the
 * work. */
#pragma once

#include <glib.h>

/* All zeros when it is new. `data` is for g_free(). */
typedef struct {
	void *data;
	size_t len, room;
} Vector;

/* Returns the place of a new last element. */
static inline void *vector_add(Vector *vector, size_t element_size)
{
	if (G_UNLIKELY(vector->len == vector->room)) {
		vector->room = MAX(2 * vector->room, 64);
		vector->data = g_realloc_n(vector->data, vector->room, element_size);
	}
	return (char *)vector->data + vector->len++ * element_size;
}
