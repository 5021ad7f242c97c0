/* A binary as it is loaded. Read once; after that any thread may use it. */
#pragma once

#include "analysis/arch/machine.h"
#include "analysis/elf/file.h"
#include "analysis/elf/relocations.h"
#include "support/spans.h"

/* A section that is loaded. */
typedef struct {
	uint64_t address, size;
	const uint8_t *bytes; /* NULL when the file does not hold them. */
	const ElfSection *section;
	bool is_code;
	GArray *relocations; /* Elf64_Rela that --emit-relocs kept, by place; or NULL. */
	AddressIndex relocation_index;
} Region;

/* The code of a function symbol and its aliases. One inside another is only an entry of that. */
typedef struct {
	uint64_t address, size; /* A symbol of size 0 reaches to the next one. */
	guint symbol;		/* The index of the one that names it. */
	guint family;		/* Equal for a function and its fragments. */
	bool is_fragment;	/* A .cold or .warm part. */
} Routine;

/* What the dynamic linker writes to a place. Packed relative ones are spelled out. */
typedef struct {
	uint64_t place;
	int64_t addend;
	uint32_t type, symbol; /* `symbol` is an index into `dynamic_symbols`. */
	bool is_relative; /* The load address plus the addend, or what a resolver there gives. */
} DynamicRelocation;

typedef struct {
	const ElfFile *file;
	const Machine *machine; /* NULL when there is no decoder. */
	bool is_fixed;		/* Not position-independent. */
	bool goes_by_sections;	/* The input's segments do not load its sections, as in a made-up
				   file. */
	uint64_t start, end;	/* Of all regions. */
	GArray *symbols, *dynamic_symbols; /* ElfSymbol, by index. */
	/* Each is sorted by address. */
	GArray *regions, *routines, *dynamic_relocations;
	AddressIndex routine_index, dynamic_index;
	GArray *islands; /* Span: the data among the code that mapping symbols mark. */
} Image;

/* NULL unless the file has this machine's 64-bit layout. The file must outlast it. */
Image *image_read(const ElfFile *file);
/* The same in steps, of which the last two may run at once. */
Image *image_open(const ElfFile *file);
void image_read_relocations(Image *image);
void image_read_code(Image *image);
void image_free(Image *image);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Image, image_free)

/* For code that has no symbol, before the image is shared. The name must last. Then read the
 * routines again. */
void image_add_function(Image *image, const char *name, Span code);
void image_read_routines(Image *image);

static inline const Region *image_region_at(const Image *image, uint64_t address)
{
	return sized_span_holding(image->regions, sizeof(Region), address);
}

static inline const Routine *image_routine_at(const Image *image, uint64_t address)
{
	const Routine *routine = address_index_last_until(&image->routine_index, address);
	return routine && address - routine->address < routine->size ? routine : NULL;
}

static inline bool image_starts_routine(const Image *image, uint64_t address)
{
	const Routine *routine = image_routine_at(image, address);
	return routine && routine->address == address;
}

static inline guint image_routine_index(const Image *image, const Routine *routine)
{
	return (guint)(routine - &g_array_index(image->routines, Routine, 0));
}

static inline bool image_is_code(const Image *image, uint64_t address)
{
	const Region *region = image_region_at(image, address);
	return region && region->is_code;
}

static inline const ElfSymbol *image_symbol(const Image *image, guint index)
{
	return &g_array_index(image->symbols, ElfSymbol, index);
}

static inline bool image_is_stub(const Image *image, const Routine *routine)
{
	return elf_symbol_is_stub(image->file, image_symbol(image, routine->symbol));
}

/* An untyped name in code. Outside any function, BOLT takes it for one. */
bool image_symbol_is_label(const Image *image, const ElfSymbol *entry);

/* NULL unless one region holds them all. */
const uint8_t *image_bytes(const Image *image, uint64_t address, uint64_t size);

/* The same as the loader has them, also where no section is. */
const uint8_t *image_loaded_bytes(const Image *image, uint64_t address, uint64_t size);
bool image_loads_its_sections(const Image *image);

/* False where there is no instruction, or no decoder. */
bool image_decode(const Image *image, uint64_t address, Instruction *instruction);

/* The length of the no-op there, unless that is a landing; else 0. */
unsigned image_no_op_length(const Image *image, uint64_t address);

/* Whether more than padding lies between an address and the next routine or island. */
bool image_has_nameless_code(const Image *image, uint64_t address);

/* NULL when there is none. */
const DynamicRelocation *image_dynamic_relocation(const Image *image, uint64_t place);
/* The first kept relocation in a range, or NULL. */
const Elf64_Rela *image_relocation_in(const Image *image, uint64_t address, uint64_t size);

/* The kept one at this very place, among RISC-V's several; or NULL. */
const Elf64_Rela *image_relocation_of_role(const Image *image, uint64_t place, RelocationRole role);

/* The address that a word holds once the image is loaded at 0. False when that is not known. */
bool image_pointer_at(const Image *image, uint64_t place, uint64_t *pointer);

/* As BOLT names it: `name`, or `name/N` for a local. */
char *image_routine_name(const Image *image, const Routine *routine);
/* "function+0x12", else "0x1234". */
char *image_describe(const Image *image, uint64_t address);
/* "0x1234: mov %rax, %rdi" */
char *image_describe_instruction(const Image *image, uint64_t address);
