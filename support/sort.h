#pragma once

#include <glib.h>
#include <stdint.h>

/* Stable. On long arrays it is several times faster than comparing, and quick if they are in order.
 */
void sort_by_key(GArray *array, uint64_t (*key_of)(const void *element));
