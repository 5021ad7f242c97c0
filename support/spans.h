/* Sorted arrays whose elements start with an address. */
#pragma once

#include <glib.h>
#include <stdint.h>

typedef struct {
	uint64_t address, size;
} Span;

/* The sort is quick when they are in order already. */
int compare_leading_addresses(gconstpointer left, gconstpointer right);
void sort_by_address(GArray *array);

/* How many elements of a sorted array start at or before the address. */
static inline guint count_until(const char *data, guint length, size_t size, uint64_t address)
{
	if (!length)
		return 0;
	guint last = 0;
	for (guint left = length; left > 1; left -= left / 2) {
		guint middle = last + left / 2;
		last = *(const uint64_t *)(data + middle * size) <= address ? middle : last;
	}
	return last + (*(const uint64_t *)(data + last * size) <= address);
}

static inline const void *sized_span_holding(const GArray *spans, size_t size, uint64_t address)
{
	guint count = count_until(spans->data, spans->len, size, address);
	const Span *span = count ? (const Span *)(spans->data + (count - 1) * size) : NULL;
	return span && address - span->address < span->size ? span : NULL;
}

/* The element of a sorted array, which starts like a Span, that holds an address; or NULL. */
const void *span_holding(const GArray *spans, uint64_t address);
/* How many of them start at or before it. */
guint spans_starting_until(const GArray *spans, uint64_t address);

/* Spares a long array most steps of a binary search, each of which misses the cache. The array must
 * not change. One of zeros is empty. */
typedef struct {
	const char *data;
	uint64_t lowest, last_bucket;
	guint length, element_size, shift;
	guint *starts; /* For each bucket of addresses, its first element; then `length`. */
} AddressIndex;

AddressIndex address_index_new(const GArray *sorted);
void address_index_clear(AddressIndex *index);

static inline guint address_index_count_until(const AddressIndex *index, uint64_t address)
{
	if (!index->length || address < index->lowest)
		return 0;
	const guint *start =
		&index->starts[MIN((address - index->lowest) >> index->shift, index->last_bucket)];
	return *start + count_until(index->data + (size_t)*start * index->element_size,
				    start[1] - *start, index->element_size, address);
}

/* The last element that starts at or before the address, or NULL. */
static inline const void *address_index_last_until(const AddressIndex *index, uint64_t address)
{
	guint count = address_index_count_until(index, address);
	return count ? index->data + (size_t)(count - 1) * index->element_size : NULL;
}
