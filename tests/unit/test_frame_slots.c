#include "unit.h"

#include "analysis/prove/meeting.h"

static Value unknown(uint64_t number)
{
	return value_unknown(hash_pair(number, 1), WHOLE);
}

static void store(State *state, Side side, int32_t offset, uint8_t size, Value value)
{
	assert_true(state_store(state, side, (Slot){value, offset, size, .is_private = true}));
}

static void a_load_gives_what_was_stored_and_no_more(void **unused G_GNUC_UNUSED)
{
	g_autofree State *state = g_new0(State, 1);
	store(state, SIDE_INPUT, -8, 4, unknown(1));
	assert_true(values_agree(state_load(state, SIDE_INPUT, -8, 4, GAP_GARBAGE),
				 value_narrowed(unknown(1), 4)));
	assert_false(values_agree(state_load(state, SIDE_INPUT, -8, 4, GAP_GARBAGE), unknown(1)));
	assert_false(values_agree(state_load(state, SIDE_INPUT, -8, 4, GAP_GARBAGE),
				  state_load(state, SIDE_OUTPUT, -8, 4, GAP_GARBAGE)));
}

static void a_store_into_a_slot_leaves_the_rest_of_it(void **unused G_GNUC_UNUSED)
{
	g_autofree State *state = g_new0(State, 1);
	for (Side side = 0; side < SIDE_COUNT; side++) {
		store(state, side, -8, 8, unknown(side));
		store(state, side, -8, 4, unknown(7));
	}
	assert_int_equal(state->slot_counts[SIDE_INPUT], 2);
	assert_true(values_agree(state_load(state, SIDE_INPUT, -8, 4, GAP_GARBAGE),
				 state_load(state, SIDE_OUTPUT, -8, 4, GAP_GARBAGE)));
	assert_false(values_agree(state_load(state, SIDE_INPUT, -8, 8, GAP_GARBAGE),
				  state_load(state, SIDE_OUTPUT, -8, 8, GAP_GARBAGE)));
}

static void a_full_frame_says_so(void **unused G_GNUC_UNUSED)
{
	g_autofree State *state = g_new0(State, 1);
	for (int32_t i = 1; i <= MOST_SLOTS; i++)
		store(state, SIDE_INPUT, -8 * i, 8, unknown(1));
	assert_false(state_store(state, SIDE_INPUT, (Slot){.offset = 8, .size = 8}));
}

static void *allocate(void *blocks, size_t size)
{
	g_ptr_array_add(blocks, g_malloc(size + 1));
	return ((GPtrArray *)blocks)->pdata[((GPtrArray *)blocks)->len - 1];
}

/* Each path has a value for the input's register 1, and for the output's registers 1 and 2. */
static State *met(const uint64_t (*paths)[3], size_t count, MeetingResult last)
{
	g_autoptr(GPtrArray) blocks = g_ptr_array_new_with_free_func(g_free);
	MeetingHooks hooks = {allocate, .context = blocks, .has_private_frame = true};
	Meeting meeting = {.name = 77};
	State *state = g_new0(State, 1);
	MeetingResult result = MEETING_FULL;
	for (size_t i = 0; i < count; i++) {
		state_register(state, 1)[SIDE_INPUT] = unknown(paths[i][0]);
		state_register(state, 1)[SIDE_OUTPUT] = unknown(paths[i][1]);
		state_register(state, 2)[SIDE_OUTPUT] = unknown(paths[i][2]);
		result = (i ? meeting_join : meeting_start)(&meeting, state, &hooks);
	}
	assert_int_equal(result, last);
	meeting_read(&meeting, state);
	return state;
}

static void cells_stay_equal_only_if_they_are_on_every_path(void **unused G_GNUC_UNUSED)
{
	static const uint64_t paths[][3] = {{1, 1, 1}, {2, 2, 2}, {3, 3, 3}, {4, 5, 4}};
	g_autofree State *early = met(paths, 3, MEETING_SAME);
	assert_true(state_agrees_on(early, 1));
	assert_false(values_agree(early->registers[1][SIDE_INPUT], unknown(1)));

	g_autofree State *late = met(paths, 4, MEETING_CHANGED);
	assert_false(state_agrees_on(late, 1));
	assert_true(values_agree(late->registers[1][SIDE_INPUT], late->registers[2][SIDE_OUTPUT]));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_load_gives_what_was_stored_and_no_more),
		cmocka_unit_test(a_store_into_a_slot_leaves_the_rest_of_it),
		cmocka_unit_test(a_full_frame_says_so),
		cmocka_unit_test(cells_stay_equal_only_if_they_are_on_every_path)};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
