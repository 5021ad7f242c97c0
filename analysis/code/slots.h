/* The places in an image's data that hold an address. */
#pragma once

#include "analysis/elf/image.h"

/* The function that it counts from, or 0. */
uint64_t relocation_anchor(const Image *image, const Elf64_Rela *kept);

/* The symbol's value plus the addend. */
uint64_t relocation_target(const Image *image, const Elf64_Rela *kept);

typedef enum {
	SLOT_RELOCATED, /* The loader writes it. */
	SLOT_ABSOLUTE,
	SLOT_DISTANCE, /* From itself, or from the start of its table. */
} SlotKind;

typedef struct {
	uint64_t place, size;
	uint64_t target;
	uint64_t anchor; /* The function that its relocation counts from, or 0. */
	uint64_t origin; /* Of a distance that is known to count from elsewhere than its place, or
			    0. */
	uint8_t kind;	 /* SlotKind */
	bool is_marker;	 /* It names a symbol of another section, which only shares an address with
			    code. */
	/* A distance whose origin is unknown, as in a jump table: `target` is only near the truth.
	 */
	bool is_vague;
	bool is_between_labels; /* Code that computes with those must keep its layout, which the
				   proof sees to. */
} PointerSlot;

/* PointerSlot, by place. Those that the relocations and the GOT show, outside the unwind tables. */
GArray *slots_read(const Image *image);

/* The address of a relocation that is relative, or whose symbol the image defines. */
bool dynamic_relocation_target(const Image *image, const DynamicRelocation *relocation,
			       uint64_t *target);

/* A little-endian field of 4 or 8 bytes. */
uint64_t field_value(const uint8_t *bytes, uint64_t size, bool is_signed);

static inline bool region_is_got(const Region *region)
{
	return g_str_has_prefix(region->section->name, ".got");
}

/* Once the file is loaded. */
static inline bool region_is_constant(const Region *region)
{
	return !(region->section->header.sh_flags & SHF_WRITE) ||
	       g_str_has_prefix(region->section->name, ".data.rel.ro");
}

static inline bool region_is_unwind_table(const Region *region)
{
	return g_str_has_prefix(region->section->name, ".eh_frame");
}

static inline bool region_is_exception_table(const Region *region)
{
	return g_str_equal(region->section->name, ".gcc_except_table");
}

/* Its functions are only called, when the program starts or ends. */
static inline bool region_holds_hooks(const Region *region)
{
	uint32_t type = region ? region->section->header.sh_type : SHT_NULL;
	return type == SHT_INIT_ARRAY || type == SHT_FINI_ARRAY || type == SHT_PREINIT_ARRAY;
}

/* The sized data symbols of an image. */
typedef struct {
	uint64_t address, size;
	const char *name;
} DataObject;

/* DataObject, by address. */
GArray *data_objects_read(const Image *image);
bool data_object_is_vtable(const DataObject *object);
