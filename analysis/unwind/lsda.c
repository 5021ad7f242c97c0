#include "analysis/unwind/lsda.h"

#include "support/hash.h"

enum { LONGEST_CHAIN = 1024 }; /* Actions and types of one call. A damaged chain may be a ring. */

bool lsda_read(const Image *image, const FrameEntry *entry, Lsda *table)
{
	Cursor cursor = cursor_at(image, entry->lsda);
	uint8_t base_encoding = cursor_byte(&cursor);
	*table = (Lsda){entry->address, .has_pad_base = base_encoding != DW_EH_PE_omit};
	if (table->has_pad_base)
		table->pad_base =
			frame_pointee(image, cursor_pointer(&cursor, base_encoding), base_encoding);

	table->type_encoding = cursor_byte(&cursor);
	if (table->type_encoding != DW_EH_PE_omit) {
		uint64_t distance = cursor_uleb(&cursor);
		table->types_end = cursor.address + distance;
	}

	table->site_encoding = cursor_byte(&cursor);
	table->sites = cursor_take(&cursor, cursor_uleb(&cursor));
	table->actions = cursor.address;
	return !cursor.has_failed;
}

bool lsda_next_site(Cursor *sites, uint8_t encoding, CallSite *site)
{
	if (!cursor_has_more(sites))
		return false;
	site->offset = cursor_pointer(sites, encoding);
	site->size = cursor_pointer(sites, encoding);
	site->pad = cursor_pointer(sites, encoding);
	site->action = cursor_uleb(sites);
	return !sites->has_failed;
}

typedef struct {
	const Image *image;
	const Lsda *table;
	LsdaExtent *extent;
	uint64_t digest;
	unsigned length;
	bool has_failed;
} Chain;

static void add_type(Chain *chain, uint64_t number)
{
	uint8_t encoding = chain->table->type_encoding;
	uint64_t place = chain->table->types_end - number * pointer_size(encoding);
	Cursor cursor = cursor_at(chain->image, place);
	uint64_t pointer = cursor_pointer(&cursor, encoding);
	if (!pointer && pointer_size(encoding) == sizeof pointer &&
	    image_dynamic_relocation(chain->image, place)) {
		pointer = place;
		encoding |= DW_EH_PE_indirect;
	}

	chain->extent->type_count = MAX(chain->extent->type_count, number);
	chain->digest = hash_pair(chain->digest, frame_pointee(chain->image, pointer, encoding));
	chain->has_failed |=
		cursor.has_failed || !pointer_size(encoding) || ++chain->length > LONGEST_CHAIN;
}

/* A negative filter names a list of the types that may pass. */
static void add_specification(Chain *chain, uint64_t filter)
{
	Cursor list = cursor_at(chain->image, chain->table->types_end + ~filter);
	for (uint64_t number; !chain->has_failed && (number = cursor_uleb(&list));)
		add_type(chain, number);
	chain->has_failed |= list.has_failed;
	chain->extent->end = MAX(chain->extent->end, list.address);
}

/* A personality routine knows no sections: it reads on, into the padding after one. */
static Cursor action_at(const Image *image, uint64_t place)
{
	enum { SHORTEST_ACTION = 2 };
	const uint8_t *padding = image_region_at(image, place)
					 ? NULL
					 : image_loaded_bytes(image, place, SHORTEST_ACTION);
	return padding ? (Cursor){padding, padding + SHORTEST_ACTION, place, false}
		       : cursor_at(image, place);
}

bool lsda_follow_actions(const Image *image, const Lsda *table, uint64_t action, LsdaExtent *extent)
{
	Chain chain = {image, table, extent, 0, 0, false};
	bool catches = false;
	uint64_t place = table->actions + action - 1;
	for (uint64_t step = action; step && !chain.has_failed; place += step) {
		Cursor cursor = action_at(image, place);
		uint64_t filter = cursor_leb(&cursor, true);
		place = cursor.address;
		step = cursor_leb(&cursor, true);
		extent->end = MAX(extent->end, cursor.address);
		chain.has_failed = cursor.has_failed || ++chain.length > LONGEST_CHAIN;

		chain.digest = hash_pair(chain.digest + 1, filter);
		catches |= filter != 0;
		if ((int64_t)filter > 0)
			add_type(&chain, filter);
		else if (filter)
			add_specification(&chain, filter);
	}
	extent->digest = catches ? chain.digest : 0;
	return !chain.has_failed;
}

bool lsda_measure(const Image *image, const Lsda *table, LsdaExtent *extent)
{
	Cursor sites = table->sites;
	*extent = (LsdaExtent){.end = MAX(table->actions, table->types_end)};
	for (CallSite site; lsda_next_site(&sites, table->site_encoding, &site);)
		if (!lsda_follow_actions(image, table, site.action, extent))
			return false;
	return !sites.has_failed &&
	       (!table->types_end || (table->types_end >= table->actions &&
				      extent->type_count * pointer_size(table->type_encoding) <=
					      table->types_end - table->actions));
}
