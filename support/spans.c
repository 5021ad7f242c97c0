#include "support/spans.h"

#include "support/sort.h"

int compare_leading_addresses(gconstpointer left, gconstpointer right)
{
	uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;
	return (a > b) - (a < b);
}

static uint64_t leading_address(const void *element)
{
	return *(const uint64_t *)element;
}

void sort_by_address(GArray *array)
{
	sort_by_key(array, leading_address);
}

const void *span_holding(const GArray *spans, uint64_t address)
{
	return sized_span_holding(spans, g_array_get_element_size((GArray *)spans), address);
}

guint spans_starting_until(const GArray *spans, uint64_t address)
{
	return count_until(spans->data, spans->len, g_array_get_element_size((GArray *)spans),
			   address);
}

AddressIndex address_index_new(const GArray *sorted)
{
	if (!sorted->len)
		return (AddressIndex){0};
	size_t size = g_array_get_element_size((GArray *)sorted);
	AddressIndex index = {sorted->data, leading_address(sorted->data), .length = sorted->len,
			      (guint)size};
	uint64_t range = leading_address(sorted->data + (sorted->len - 1) * size) - index.lowest;
	while (range >> index.shift > sorted->len)
		index.shift++;
	index.last_bucket = range >> index.shift;
	index.starts = g_new(guint, index.last_bucket + 2);

	uint64_t bucket = 0;
	for (guint i = 0; i < sorted->len; i++) {
		uint64_t own =
			(leading_address(sorted->data + i * size) - index.lowest) >> index.shift;
		while (bucket <= own)
			index.starts[bucket++] = i;
	}
	index.starts[bucket] = sorted->len;
	return index;
}

void address_index_clear(AddressIndex *index)
{
	g_free(index->starts);
	*index = (AddressIndex){0};
}
