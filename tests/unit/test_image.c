/* The model of a file, on this very program. */
#include "unit.h"

#include "analysis/mend/output.h"
#include "analysis/prove/callees.h"
#include "mend/mend.h"

__asm__(".text\n"
	".type adds_two, @function\nadds_two: lea (%rdi,%rsi), %rax; ret\n.size adds_two, . - "
	"adds_two\n"
	".type saves, @function\nsaves: push %rbx; mov %rdx, %rbx; call adds_two; pop %rbx; "
	"ret\n.size saves, . - saves\n"
	".type loses, @function\nloses: mov 16(%rsp), %r12; add %r13, %r12; ret\n.size loses, . - "
	"loses\n"
	".type forwards, @function\nforwards: jmp loses\n.size forwards, . - forwards\n"
	".type ends, @function\nends: ud2\n.size ends, . - ends\n");

enum { RAX, RDX = 2, RBX, RSI = 6, RDI, R12 = 12, R13 };

static uint64_t address_of(const Image *image, const char *name)
{
	for (guint i = 0; i < image->symbols->len; i++)
		if (g_str_equal(image_symbol(image, i)->name, name))
			return image_symbol(image, i)->symbol.st_value;
	return 0;
}

static void a_callee_is_what_its_code_does(void **state G_GNUC_UNUSED)
{
	g_autoptr(ElfFile) file = elf_file_open("/proc/self/exe", NULL);
	g_autoptr(Image) image = image_read(file);
	g_autoptr(ExceptionTables) tables = exception_tables_read(image);
	Callees *callees = callees_new(image, tables);
	assert_int_equal(image_routine_at(image, address_of(image, "adds_two") + 1)->size, 5);

	const Callee *saves = callees_at(callees, address_of(image, "saves"));
	assert_int_equal((uint16_t)saves->reads, 1U << RDX | 1U << RSI | 1U << RDI);
	assert_int_equal((uint16_t)saves->clobbers, 1U << RAX);
	assert_true(saves->may_return && saves->is_balanced && !saves->needs_alignment);

	const Callee *forwards = callees_at(callees, address_of(image, "forwards"));
	assert_int_equal((uint16_t)forwards->reads, 1U << R13);
	assert_int_equal((uint16_t)forwards->clobbers, 1U << R12);
	assert_int_equal(forwards->argument_bytes, 16);

	assert_false(callees_at(callees, address_of(image, "ends"))->may_return);
	assert_true(callees_at(callees, 0)->needs_alignment &&
		    !(callees_at(callees, 0)->clobbers & register_bit(RBX)));
	callees_free(callees);
}

static void what_is_cut_short_is_no_file(void **state G_GNUC_UNUSED)
{
	g_autofree char *bytes = NULL;
	g_autoptr(GError) error = NULL;
	assert_true(g_file_get_contents("/proc/self/exe", &bytes, NULL, NULL));
	g_autoptr(TempFile) path = temp_file(bytes, 4096);
	assert_null(elf_file_open(path, &error));
	assert_true(error->domain == ANALYSIS_ERROR);
}

static void every_mend_that_a_defect_names_exists(void **state G_GNUC_UNUSED)
{
	for (DefectKind kind = DEFECT_NONE + 1; kind < DEFECT_KIND_COUNT; kind++) {
		assert_int_equal(defect_kind_named(defect_id(kind)), kind);
		const char *mend = defect_traits(kind)->mend;
		assert_true(!mend || output_mend_for(kind) || mend_named(mend));
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {cmocka_unit_test(a_callee_is_what_its_code_does),
					   cmocka_unit_test(what_is_cut_short_is_no_file),
					   cmocka_unit_test(every_mend_that_a_defect_names_exists)};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
