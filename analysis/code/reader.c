#include "analysis/code/reader.h"

#include "analysis/code/retpoline.h"

enum { BLOCK_INSTRUCTIONS = 1024, PAGE_BYTES = 128, LONGEST_PADDING = 1 << 16, MOST_JUMPS = 64 };

/* The instructions that start in a stretch of code. One of no length is for bytes that are none. */
typedef struct Page Page;
struct Page {
	const Instruction *at[PAGE_BYTES];
	Page **place; /* In its directory. */
};

struct CodeReader {
	const Image *image;
	const Pairing *pairing; /* NULL unless the image is its output. */
	GPtrArray *directories; /* For each region, its pages by offset; NULL until it is read. */
	Region region;		/* Of the last instruction, */
	Page **directory;	/* and its directory. */

	/* They serve one function after the other. */
	GPtrArray *blocks, *pages;
	size_t count, page_count;
};

CodeReader *code_reader_new(const Image *image)
{
	CodeReader reader = {image, .directories = g_ptr_array_new_with_free_func(g_free),
			     .blocks = g_ptr_array_new_with_free_func(g_free),
			     .pages = g_ptr_array_new_with_free_func(g_free)};
	g_ptr_array_set_size(reader.directories, (gint)image->regions->len);
	return g_memdup2(&reader, sizeof reader);
}

CodeReader *code_reader_of_side(const Pairing *pairing, Side side)
{
	CodeReader *reader = code_reader_new(pairing->images[side]);
	reader->pairing = side == SIDE_OUTPUT ? pairing : NULL;
	return reader;
}

void code_reader_free(CodeReader *reader)
{
	g_ptr_array_unref(reader->directories);
	g_ptr_array_unref(reader->blocks);
	g_ptr_array_unref(reader->pages);
	g_free(reader);
}

void code_reader_forget(CodeReader *reader)
{
	while (reader->page_count)
		*((Page *)reader->pages->pdata[--reader->page_count])->place = NULL;
	reader->count = 0;
}

static bool enter_region(CodeReader *reader, uint64_t address)
{
	const Region *region = image_region_at(reader->image, address);
	if (!region || !region->is_code)
		return false;
	gpointer *directory =
		&reader->directories->pdata[region - (const Region *)reader->image->regions->data];
	if (!*directory)
		*directory = g_new0(Page *, region->size / PAGE_BYTES + 1);
	reader->region = *region;
	reader->directory = *directory;
	return true;
}

static void add_page(CodeReader *reader, Page **place)
{
	if (reader->page_count == reader->pages->len)
		g_ptr_array_add(reader->pages, g_new(Page, 1));
	*place = reader->pages->pdata[reader->page_count++];
	**place = (Page){.place = place};
}

static Instruction *add_instruction(CodeReader *reader)
{
	size_t number = reader->count++;
	if (number / BLOCK_INSTRUCTIONS == reader->blocks->len)
		g_ptr_array_add(reader->blocks, g_new(Instruction, BLOCK_INSTRUCTIONS));
	return (Instruction *)reader->blocks->pdata[number / BLOCK_INSTRUCTIONS] +
	       number % BLOCK_INSTRUCTIONS;
}

/* A counter or a handler of -instrument must be one that BOLT added. */
static bool counts_apart(const Pairing *pairing, const Instruction *counting)
{
	uint64_t address = (uint64_t)counting->immediate;
	const Region *region = image_region_at(pairing->images[SIDE_OUTPUT], address);
	if (counting->kind == INSTRUCTION_NOTHING)
		return region && g_str_equal(region->section->name, ".bolt.instr.counters");
	return region && region->is_code && !pairing_entry(pairing, SIDE_OUTPUT, address);
}

static bool decode(const CodeReader *reader, uint64_t address, Instruction *instruction)
{
	const Region *region = &reader->region;
	const Machine *machine = reader->image->machine;
	const uint8_t *bytes = region->bytes + (address - region->address);
	size_t size = region->size - (address - region->address);
	const Pairing *pairing = reader->pairing;
	if (pairing && pairing->is_instrumented && machine->decode_instrumentation &&
	    machine->decode_instrumentation(bytes, size, address, instruction) &&
	    counts_apart(pairing, instruction))
		return true;
	if (!machine->decode(bytes, size, address, instruction))
		return false;
	/* A thunk starts with a call. */
	uint64_t offset = instruction->target - region->address;
	if (pairing && instruction->target && instruction->kind != INSTRUCTION_BRANCH &&
	    (offset >= region->size || region->bytes[offset] == machine->call_opcode))
		retpoline_read_through(pairing, instruction);
	return true;
}

static G_GNUC_NO_INLINE const Instruction *read_anew(CodeReader *reader, uint64_t address)
{
	if (address - reader->region.address >= reader->region.size &&
	    !enter_region(reader, address))
		return NULL;
	uint64_t offset = address - reader->region.address;
	Page **page = &reader->directory[offset / PAGE_BYTES];
	if (!*page)
		add_page(reader, page);

	const Instruction **known = &(*page)->at[offset % PAGE_BYTES];
	if (!*known) {
		Instruction *instruction = add_instruction(reader);
		if (!decode(reader, address, instruction))
			instruction->length = 0;
		*known = instruction;
	}
	return *known;
}

const Instruction *code_reader_at(CodeReader *reader, uint64_t address)
{
	uint64_t offset = address - reader->region.address;
	const Page *page =
		offset < reader->region.size ? reader->directory[offset / PAGE_BYTES] : NULL;
	const Instruction *known = page ? page->at[offset % PAGE_BYTES] : NULL;
	if (!known)
		known = read_anew(reader, address);
	return known && known->length ? known : NULL;
}

static uint64_t skip(CodeReader *reader, uint64_t address, bool follows_jumps)
{
	for (unsigned i = 0; i < (follows_jumps ? MOST_JUMPS : LONGEST_PADDING); i++) {
		const Instruction *instruction = code_reader_at(reader, address);
		if (instruction && instruction->kind == INSTRUCTION_NOTHING &&
		    !instruction->store.size)
			address = instruction_end(instruction);
		else if (instruction && follows_jumps && instruction->kind == INSTRUCTION_JUMP &&
			 !instruction->read_count)
			address = instruction->target;
		else
			break;
	}
	return address;
}

uint64_t code_reader_past_padding(CodeReader *reader, uint64_t address)
{
	return skip(reader, address, false);
}

uint64_t code_reader_past_jumps(CodeReader *reader, uint64_t address)
{
	return skip(reader, address, true);
}
