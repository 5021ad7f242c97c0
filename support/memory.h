#pragma once

#include <glib.h>
#include <string.h>

/*
 * For a table that is read before it is written. A fresh page of g_malloc0() would be mapped twice,
 * and the second time interrupts every core that runs a thread of ours.
 */
static inline void *written_zeros(size_t size)
{
	return size ? memset(g_malloc(size), 0, size) : NULL;
}

/* Growing a large array copies it, and faults its pages in again. */
static inline GArray *array_with_room(guint element_size, guint64 count)
{
	enum { MOST_BYTES = 1 << 28 };
	return g_array_sized_new(FALSE, FALSE, element_size,
				 (guint)MIN(count, MOST_BYTES / element_size));
}
