/* What no run of a single instruction shows: the flow, landings, and the memo. */
#include "unit.h"

#include "analysis/unwind/state.h"

static Instruction x86(const char *text, size_t size, uint64_t address)
{
	uint8_t bytes[32] = {0};
	Instruction instruction;
	memcpy(bytes, text, size);
	assert_true(x86_64_machine.decode(bytes, sizeof bytes, address, &instruction));
	assert_int_equal(instruction.length, size);
	return instruction;
}
#define X86(text) x86(text, sizeof(text) - 1, 0x1000)

static Instruction aarch64(uint32_t word)
{
	Instruction instruction;
	assert_true(
		aarch64_machine.decode((const uint8_t *)&word, sizeof word, 0x1000, &instruction));
	return instruction;
}

static void a_remembered_instruction_has_its_own_distance(void **state G_GNUC_UNUSED)
{
	assert_int_equal(X86("\xe8\x10\0\0\0").target, 0x1015);
	assert_int_equal(x86("\xe8\xfb\xff\xff\xff", 5, 0x2000).target, 0x2000);
	assert_int_equal(X86("\x48\x8d\x05\x10\0\0\0").load.displacement, 0x1017);
	assert_int_equal(x86("\x48\x8d\x05\x20\0\0\0", 7, 0x2000).load.displacement, 0x2027);
	assert_int_equal(X86("\xff\x25\x10\0\0\0").load.displacement, 0x1016);
	assert_int_equal(x86("\xff\x25\x10\0\0\0", 6, 0x2000).load.displacement, 0x2016);
}

static void assert_decoded_alike(const uint8_t *bytes, size_t size, uint64_t address)
{
	Instruction fresh, remembered;
	bool is_instruction = x86_64_decode(bytes, size, address, &fresh);
	assert_int_equal(x86_64_decode_remembered(bytes, size, address, &remembered),
			 is_instruction);
	if (!is_instruction)
		return;
	assert_int_equal(remembered.address, fresh.address);
	assert_int_equal(remembered.length, fresh.length);
	assert_int_equal(remembered.kind, fresh.kind);
	assert_int_equal(remembered.operation, fresh.operation);
	assert_int_equal(remembered.immediate, fresh.immediate);
	assert_int_equal(remembered.target, fresh.target);
	assert_int_equal(remembered.load.displacement, fresh.load.displacement);
	assert_int_equal(remembered.load.flavor, fresh.load.flavor);
	assert_int_equal(remembered.store.displacement, fresh.store.displacement);
	assert_int_equal(remembered.store.flavor, fresh.store.flavor);
	assert_true(instruction_reads(&remembered) == instruction_reads(&fresh));
	assert_true(instruction_writes(&remembered) == instruction_writes(&fresh));
}

/* Every opcode with every ModRM; then the same with each later byte changed in turn. */
static void remembering_changes_no_instruction(void **state G_GNUC_UNUSED)
{
	static const char *const leads[] = {"", "\x48", "\x66", "\x0f", "\xf3\x41\x0f"};
	g_autoptr(GRand) random = g_rand_new_with_seed(1);
	for (unsigned code = 0; code < G_N_ELEMENTS(leads) << 16; code++) {
		uint8_t bytes[24] = {0};
		size_t at = g_strlcpy((char *)bytes, leads[code >> 16], sizeof bytes);
		bytes[at++] = (uint8_t)(code >> 8);
		bytes[at++] = (uint8_t)code;
		bytes[at] = g_rand_boolean(random) ? 0x25 : 0;
		assert_decoded_alike(bytes, sizeof bytes, 0x1000);
		for (size_t i = 5; i-- > 0;) {
			bytes[at + i] = (uint8_t)g_rand_int(random);
			assert_decoded_alike(bytes, sizeof bytes, 0x2000 + i);
		}
	}
}

static void opposite_branches_share_their_operation(void **state G_GNUC_UNUSED)
{
	Instruction less = X86("\x7c\x02"), not_less = X86("\x0f\x8d\x02\0\0\0");
	assert_int_equal(less.operation, not_less.operation);
	assert_true(less.is_inverted != not_less.is_inverted);
	assert_int_not_equal(less.operation, X86("\x72\x02").operation);
}

static void an_integer_operation_does_not_depend_on_its_operands_kinds(void **state G_GNUC_UNUSED)
{
	assert_int_equal(X86("\x01\xc8").operation, X86("\x83\xc0\x05").operation);
	assert_int_equal(X86("\x01\xc8").operation, X86("\x03\x07").operation);
	assert_int_not_equal(X86("\x01\xc8").operation, X86("\x48\x01\xc8").operation);
}

static void landings_and_notrack_are_told_apart(void **state G_GNUC_UNUSED)
{
	assert_true(X86("\x3e\xff\xe0").is_untracked);
	assert_false(X86("\xff\xe0").is_untracked);
	assert_int_equal(aarch64(0xd503245f).landing, LANDS_CALL);
	assert_int_equal(aarch64(0xd503249f).landing, LANDS_JUMP);
	assert_int_equal(aarch64(0xd503233f).landing, LANDS_CALL);
}

static void a_system_call_has_a_result_and_spares_saved_registers(void **state G_GNUC_UNUSED)
{
	const Instruction calls[] = {X86("\x0f\x05"), aarch64(0xd4000001)};
	for (size_t i = 0; i < G_N_ELEMENTS(calls); i++) {
		assert_true(instruction_writes(&calls[i]) & 1);
		assert_int_equal(calls[i].implicit, READS_UNSAVED);
	}
}

static void a_push_and_a_pop_give_the_frame_back(void **state G_GNUC_UNUSED)
{
	enum { RBX = 3 };
	const Instruction code[] = {X86("\x53"), X86("\x31\xdb"), X86("\x5b")};
	FrameState states[G_N_ELEMENTS(code) + 1] = {frame_state_at_entry(&x86_64_machine)};
	for (size_t i = 0; i < G_N_ELEMENTS(code); i++)
		assert_true(
			frame_state_step(&states[i], &code[i], &x86_64_machine, &states[i + 1]));
	assert_int_equal(frame_state_register_rule(&states[2], RBX).number, -16);
	assert_int_equal(frame_state_cfa_rule(&states[2], &x86_64_machine, BASE_STACK).number, 16);
	assert_int_equal(frame_state_register_rule(&states[3], RBX).kind, RULE_UNCHANGED);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_remembered_instruction_has_its_own_distance),
		cmocka_unit_test(remembering_changes_no_instruction),
		cmocka_unit_test(opposite_branches_share_their_operation),
		cmocka_unit_test(an_integer_operation_does_not_depend_on_its_operands_kinds),
		cmocka_unit_test(landings_and_notrack_are_told_apart),
		cmocka_unit_test(a_system_call_has_a_result_and_spares_saved_registers),
		cmocka_unit_test(a_push_and_a_pop_give_the_frame_back)};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
