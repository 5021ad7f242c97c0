/*
 * The two files of `verify`. Random bytes are no ELF file, so the fuzzer's input is a list of edits
 * to a real pair. FUZZ_PAIRS names the folder that make-pairs has filled.
 */
#include <elf.h>
#include <signal.h>
#include <string.h>

#include "analysis/verify/comparison.h"
#include "tests/fuzz/fuzz.h"

enum { MOST_PAIRS = 16, MOST_EDITS = 64 };
enum { SETS, ADDS, FLIPS, CUTS };

typedef struct {
	uint8_t sides; /* Bits by Side. */
	uint8_t part; /* A section or a table of headers, so that the small ones get their share. */
	uint8_t action, width;
	uint32_t offset;
	uint64_t value;
} Edit;

static GBytes *pairs[MOST_PAIRS][SIDE_COUNT];
static unsigned pair_count;

static void load_pairs(void)
{
	for (; pair_count < MOST_PAIRS; pair_count++)
		for (Side side = 0; side < SIDE_COUNT; side++) {
			g_autofree char *path =
				g_strdup_printf("%s/%u.%s", g_getenv("FUZZ_PAIRS"), pair_count,
						side == SIDE_INPUT ? "in" : "out");
			char *bytes = NULL;
			gsize size = 0;
			if (!g_file_get_contents(path, &bytes, &size, NULL))
				return;
			pairs[pair_count][side] = g_bytes_new_take(bytes, size);
		}
}

/* By the headers of the undamaged file. */
static uint64_t place_of(const Edit *edit, GBytes *file)
{
	const char *bytes = g_bytes_get_data(file, NULL);
	Elf64_Ehdr header;
	Elf64_Shdr section;
	memcpy(&header, bytes, sizeof header);
	unsigned part = edit->part % (header.e_shnum + 2U);
	if (part == 0)
		return edit->offset % sizeof header;
	if (part == header.e_shnum)
		return header.e_phoff + edit->offset % (header.e_phnum * sizeof(Elf64_Phdr));
	if (part > header.e_shnum)
		return header.e_shoff + edit->offset % (header.e_shnum * sizeof section);
	memcpy(&section, bytes + header.e_shoff + part * sizeof section, sizeof section);
	return section.sh_offset + edit->offset % MAX(section.sh_size, 1);
}

static void apply(const Edit *edit, uint64_t place, uint8_t *bytes, size_t *size)
{
	size_t width = (size_t)1 << edit->width % 4;
	unsigned action = edit->action == UINT8_MAX ? CUTS : edit->action % CUTS;
	uint64_t word = 0;
	if (edit->width & 4)
		place -= place % width;
	if (place + width > *size)
		return;
	memcpy(&word, bytes + place, width);
	word = action == ADDS	 ? word + edit->value
	       : action == FLIPS ? word ^ edit->value
				 : edit->value;
	memcpy(bytes + place, &word, width);
	if (action == CUTS)
		*size = place;
}

static const char *damaged(GBytes *file, Side side, const uint8_t *edits, size_t count)
{
	size_t size = g_bytes_get_size(file);
	g_autofree uint8_t *bytes = g_memdup2(g_bytes_get_data(file, NULL), size);
	for (size_t i = 0; i < count; i++) {
		Edit edit;
		memcpy(&edit, edits + i * sizeof edit, sizeof edit);
		if (edit.sides >> side & 1)
			apply(&edit, place_of(&edit, file), bytes, &size);
	}
	return fuzz_file((int)side, bytes, size);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const int crash_signals[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT};
	if (!pair_count)
		load_pairs();
	g_assert(pair_count);
	if (!size)
		return 0;

	GBytes **pair = pairs[data[0] % pair_count];
	g_autofree char *profile =
		g_strdup_printf("%s/%u.fdata", g_getenv("FUZZ_PAIRS"), data[0] % pair_count);
	size_t count = MIN((size - 1) / sizeof(Edit), MOST_EDITS);
	VerifyRequest request = {damaged(pair[SIDE_INPUT], SIDE_INPUT, data + 1, count),
				 damaged(pair[SIDE_OUTPUT], SIDE_OUTPUT, data + 1, count),
				 .level = VERIFY_CODE,
				 .threads = 1,
				 .stands_alone = true,
				 .weighing_profile = profile};

	/* A comparison expects a process of its own, and leaves its handlers behind. */
	struct sigaction actions[G_N_ELEMENTS(crash_signals)];
	for (size_t i = 0; i < G_N_ELEMENTS(actions); i++)
		sigaction(crash_signals[i], NULL, &actions[i]);
	g_autoptr(GError) error = NULL;
	g_autoptr(Verification) verification = comparison_run(&request, &error);
	g_assert(!verification != !error);
	for (size_t i = 0; i < G_N_ELEMENTS(actions); i++)
		sigaction(crash_signals[i], &actions[i], NULL);
	return 0;
}
