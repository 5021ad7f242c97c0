/* Writes a Record for each distinct instruction of some programs that can be run on its own. */
#include <Zydis/Zydis.h>
#include <stdio.h>

#include "analysis/elf/image.h"
#include "support/hash.h"
#include "tests/semantics/record.h"

static Access access_of(const Instruction *instruction, const Memory *memory)
{
	unsigned parts = instruction->kind == INSTRUCTION_LOAD ? instruction->write_count
			 : instruction->kind == INSTRUCTION_STORE && memory == &instruction->store
				 ? instruction->read_count
				 : 1;
	return (Access){memory->displacement, (uint16_t)(memory->size * parts), memory->base,
			memory->index, memory->scale};
}

static Result result_of(const Instruction *instruction)
{
	static const Result kinds[INSTRUCTION_TRAP] = {[INSTRUCTION_COPY] = RESULT_COPY,
						       [INSTRUCTION_ADDRESS] = RESULT_ADDRESS,
						       [INSTRUCTION_INSERT] = RESULT_INSERT,
						       [INSTRUCTION_LOAD] = RESULT_LOAD,
						       [INSTRUCTION_STORE] = RESULT_STORE};
	static const Result meanings[MEANS_MEMORY_COPY + 1] = {
		[MEANS_SUM] = RESULT_SUM,
		[MEANS_DIFFERENCE] = RESULT_DIFFERENCE,
		[MEANS_CONJUNCTION] = RESULT_CONJUNCTION,
		[MEANS_SIGN_EXTENSION] = RESULT_SIGN_EXTENSION,
		[MEANS_SELECTION] = RESULT_SELECTION};
	if (instruction->kind == INSTRUCTION_COMPUTE && !instruction->store.size &&
	    !instruction->writes[0].keeps)
		return meanings[instruction->meaning];
	return kinds[instruction->kind];
}

static uint32_t undefined_flags(const uint8_t *bytes, size_t size)
{
	ZydisDecoder decoder;
	ZydisDecodedInstruction decoded;
	ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
	if (ZYAN_FAILED(ZydisDecoderDecodeInstruction(&decoder, NULL, bytes, size, &decoded)) ||
	    !decoded.cpu_flags)
		return 0;
	bool is_shift = decoded.meta.category == ZYDIS_CATEGORY_SHIFT ||
			decoded.meta.category == ZYDIS_CATEGORY_ROTATE;
	return decoded.cpu_flags->undefined | (is_shift ? ZYDIS_CPUFLAG_OF : 0);
}

static bool is_placeable(const Instruction *instruction, const Memory *memory)
{
	return !memory->is_relative && !memory->flavor &&
	       (instruction->kind == INSTRUCTION_ADDRESS || !memory->size ||
		(memory->base != NO_REGISTER && memory->base != memory->index));
}

/* The others change the flow, or the state of the process. */
static bool can_run_alone(const Machine *machine, const Instruction *instruction,
			  const uint8_t *bytes)
{
	bool is_x86 = machine == &x86_64_machine;
	bool accesses_memory = is_x86 ? instruction->load.size || instruction->store.size
			       : machine == &riscv_machine ? (bytes[0] & 0x7f) == 0x2f
							   : (bytes[3] & 0x0a) == 0x08;
	bool sets_modes = (instruction_writes(instruction) & machine->flags) &&
			  (instruction_writes(instruction) >> (machine->register_count - 1)) &&
			  instruction->load.size;
	/* A signal's context has neither the upper vectors nor the masks; and its handler needs gp
	 * and tp. */
	RegisterSet unseen = is_x86 ? machine->vectors & ~(RegisterSet)UINT32_MAX
			     : machine == &riscv_machine ? 0x18
							 : 0;
	return instruction->kind < INSTRUCTION_BRANCH && instruction->kind != INSTRUCTION_PAGE &&
	       !instruction->implicit &&
	       (instruction->kind != INSTRUCTION_EFFECT || accesses_memory) && !sets_modes &&
	       !((instruction_reads(instruction) | instruction_writes(instruction)) & unseen) &&
	       is_placeable(instruction, &instruction->load) &&
	       is_placeable(instruction, &instruction->store);
}

static uint64_t shape_of(const Instruction *instruction)
{
	RegisterSet read = instruction_reads(instruction),
		    written = instruction_writes(instruction);
	return hash_pair(hash_pair(instruction->operation + instruction->kind +
					   instruction->is_inverted * 64ULL,
				   (uint64_t)(read ^ read >> 7)),
			 hash_pair((uint64_t)written, instruction->load.size << 16 |
							      instruction->store.size << 8 |
							      instruction->reads[0].size));
}

static void write_record(const Machine *machine, const Instruction *instruction,
			 const uint8_t *bytes)
{
	Record record = {.immediate = instruction->immediate,
			 access_of(instruction, &instruction->load),
			 access_of(instruction, &instruction->store),
			 .truth_table = instruction->is_inverted ? ~instruction->truth_table
								 : instruction->truth_table,
			 machine == &x86_64_machine ? undefined_flags(bytes, instruction->length)
						    : 0,
			 instruction->update.step,
			 instruction->update.reg,
			 instruction->update.from,
			 instruction->length,
			 instruction->read_count,
			 instruction->write_count,
			 instruction->shift,
			 result_of(instruction),
			 instruction->alignment,
			 instruction->kind == INSTRUCTION_EFFECT,
			 instruction->may_trap};
	g_autofree char *text = machine->format(bytes, instruction->length, 0);
	G_STATIC_ASSERT(sizeof record.reads == sizeof instruction->reads);
	g_strlcpy(record.text, text ? text : "", sizeof record.text);
	memcpy(record.bytes, bytes, instruction->length);
	memcpy(record.reads, instruction->reads, sizeof record.reads);
	memcpy(record.writes, instruction->writes, sizeof record.writes);
	if (fwrite(&record, sizeof record, 1, stdout) != 1)
		g_error("cannot write a record");
}

static void list_routine(const Image *image, const Routine *routine, GHashTable *seen)
{
	const uint8_t *bytes = image_bytes(image, routine->address, routine->size);
	Instruction instruction;
	for (uint64_t at = 0; bytes && at < routine->size; at += instruction.length) {
		if (span_holding(image->islands, routine->address + at) ||
		    !image->machine->decode(bytes + at, routine->size - at, routine->address + at,
					    &instruction))
			return;
		if (can_run_alone(image->machine, &instruction, bytes + at) &&
		    g_hash_table_add(seen, GSIZE_TO_POINTER(shape_of(&instruction))))
			write_record(image->machine, &instruction, bytes + at);
	}
}

int main(int count, char **paths)
{
	g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
	for (int i = 1; i < count; i++) {
		g_autoptr(ElfFile) file = elf_file_open(paths[i], NULL);
		g_autoptr(Image) image = file ? image_read(file) : NULL;
		if (!image || !image->machine) {
			g_printerr("%s is no program of a known machine\n", paths[i]);
			return 2;
		}
		for (guint j = 0; j < image->routines->len; j++)
			list_routine(image, &g_array_index(image->routines, Routine, j), seen);
	}
	return 0;
}
