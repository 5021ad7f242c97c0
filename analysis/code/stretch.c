#include "analysis/code/stretch.h"

struct Stretches {
	const Image *image;
	GHashTable *by_address;
	Stretch empty;
};

Stretches *stretches_new(const Image *image)
{
	Stretches *stretches = g_new0(Stretches, 1);
	stretches->image = image;
	stretches->by_address = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
	stretches->empty.kind = INSTRUCTION_TRAP;
	return stretches;
}

void stretches_free(Stretches *stretches)
{
	g_hash_table_unref(stretches->by_address);
	g_free(stretches);
}

static bool ends_its_function(const Stretch *stretch)
{
	const Routine *own = stretch->routine;
	return own && stretch->address + stretch->size - own->address >= own->size;
}

static void extend(Stretch *stretch, const Image *image)
{
	const Region *region = image_region_at(image, stretch->address);
	if (!region || !region->is_code || !region->bytes)
		return;

	Instruction next;
	for (uint64_t offset = stretch->address - region->address;
	     offset < region->size && !ends_its_function(stretch) &&
	     image->machine->decode(region->bytes + offset, region->size - offset,
				    region->address + offset, &next);
	     offset += next.length) {
		stretch->last = next.address;
		stretch->size += next.length;
		stretch->instructions++;
		if (next.kind >= INSTRUCTION_BRANCH) {
			stretch->kind = next.kind;
			stretch->target = next.target;
			stretch->is_indirect = instruction_is_indirect(&next);
			stretch->is_inverted = next.is_inverted;
			return;
		}
	}
}

Stretch *stretch_at(Stretches *stretches, uint64_t address)
{
	Stretch *stretch = g_hash_table_lookup(stretches->by_address, &address);
	if (stretch)
		return stretch;

	stretch = g_new(Stretch, 1);
	*stretch = (Stretch){address, .last = address, .kind = INSTRUCTION_TRAP,
			     .routine = image_routine_at(stretches->image, address)};
	extend(stretch, stretches->image);
	g_hash_table_add(stretches->by_address, stretch);
	return stretch;
}

Stretch *stretch_after(Stretches *stretches, Stretch *stretch, bool is_taken)
{
	Stretch **known = &stretch->successors[is_taken];
	if (*known != NULL)
		return *known;
	if (is_taken)
		*known = stretch_at(stretches, stretch->target);
	else if (ends_its_function(stretch))
		*known = &stretches->empty;
	else
		*known = stretch_at(stretches, stretch->address + stretch->size);
	return *known;
}
