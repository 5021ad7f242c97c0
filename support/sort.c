#include "support/sort.h"

#include <stdbool.h>
#include <string.h>

enum { DIGIT_BITS = 11, DIGITS = 1 << DIGIT_BITS };

typedef struct {
	uint32_t key; /* One half at a time. */
	guint index;
} Keyed;

static void sort_by_digit(const Keyed *from, Keyed *to, size_t count, unsigned shift)
{
	guint places[DIGITS + 1] = {0};
	for (size_t i = 0; i < count; i++)
		places[(from[i].key >> shift) % DIGITS + 1]++;
	for (size_t digit = 1; digit < DIGITS; digit++)
		places[digit] += places[digit - 1];
	for (size_t i = 0; i < count; i++)
		to[places[(from[i].key >> shift) % DIGITS]++] = from[i];
}

static void arrange(GArray *array, const Keyed *order)
{
	size_t size = g_array_get_element_size(array);
	g_autofree char *before = g_memdup2(array->data, array->len * size);
	for (size_t i = 0; i < array->len; i++)
		memcpy(array->data + i * size, before + order[i].index * size, size);
}

static bool is_sorted(const GArray *array, size_t size, uint64_t (*key_of)(const void *element))
{
	for (size_t i = 1; i < array->len; i++)
		if (key_of(array->data + (i - 1) * size) > key_of(array->data + i * size))
			return false;
	return true;
}

/* Sorts `*order` by the digits that vary. It and `*spare` may change places. */
static void sort_by_half(Keyed **order, Keyed **spare, size_t count, uint32_t varying)
{
	for (unsigned shift = 0; shift < 32; shift += DIGIT_BITS) {
		if ((varying >> shift) % DIGITS == 0)
			continue;
		Keyed *sorted = *spare;
		sort_by_digit(*order, sorted, count, shift);
		*spare = *order;
		*order = sorted;
	}
}

void sort_by_key(GArray *array, uint64_t (*key_of)(const void *element))
{
	size_t size = g_array_get_element_size(array), count = array->len;
	if (is_sorted(array, size, key_of))
		return;
	g_autofree Keyed *both = g_new0(Keyed, 2 * count);
	Keyed *order = both, *spare = both + count;
	uint64_t varying = 0, first = key_of(array->data);
	for (size_t i = 0; i < count; i++) {
		uint64_t key = key_of(array->data + i * size);
		order[i] = (Keyed){(uint32_t)key, (guint)i};
		varying |= key ^ first;
	}
	sort_by_half(&order, &spare, count, (uint32_t)varying);
	for (size_t i = 0; varying >> 32 && i < count; i++)
		order[i].key = (uint32_t)(key_of(array->data + order[i].index * size) >> 32);
	sort_by_half(&order, &spare, count, (uint32_t)(varying >> 32));
	arrange(array, order);
}
