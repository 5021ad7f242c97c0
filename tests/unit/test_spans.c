/* Sorting and indexing by address, against the plain ways. */
#include "unit.h"

#include "support/spans.h"

/* Clustered, with repeats, and as wide as the mask. `size` numbers them. */
static GArray *random_spans(GRand *random, guint count, uint64_t mask)
{
	GArray *spans = g_array_new(FALSE, FALSE, sizeof(Span));
	for (uint64_t i = 0, cluster = 0; i < count; i++) {
		if (!g_rand_int_range(random, 0, 8))
			cluster = (uint64_t)g_rand_int(random) << 32 | g_rand_int(random);
		g_array_append_vals(spans, &(Span){(cluster + g_rand_int(random) % 16) & mask, i},
				    1);
	}
	return spans;
}

static void check_sorted_and_indexed(GRand *random, guint count, uint64_t mask)
{
	g_autoptr(GArray) spans = random_spans(random, count, mask);
	g_autoptr(GArray) expected = g_array_copy(spans);
	g_array_sort(expected, compare_leading_addresses);
	sort_by_address(spans);
	assert_true(!count || !memcmp(spans->data, expected->data, count * sizeof(Span)));

	AddressIndex index = address_index_new(spans);
	assert_int_equal(address_index_count_until(&index, UINT64_MAX), count);
	for (guint i = 0; i < 3 * count; i++) {
		uint64_t address = g_array_index(spans, Span, i / 3).address + i % 3 - 1;
		guint until = 0;
		while (until < count && g_array_index(spans, Span, until).address <= address)
			until++;
		assert_int_equal(address_index_count_until(&index, address), until);
		assert_int_equal(spans_starting_until(spans, address), until);
	}
	address_index_clear(&index);
}

static void the_sort_is_stable_and_the_index_exact(void **state G_GNUC_UNUSED)
{
	static const uint64_t masks[] = {0,	    0xff, 0xffffff, 0x1c0000001, 0xffff000000000000,
					 UINT64_MAX};
	g_autoptr(GRand) random = g_rand_new_with_seed(1);
	for (size_t i = 0; i < G_N_ELEMENTS(masks); i++)
		for (guint count = 0; count < 1000; count += 1 + count / 2)
			check_sorted_and_indexed(random, count, masks[i]);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_sort_is_stable_and_the_index_exact)};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
