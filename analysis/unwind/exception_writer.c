#include "analysis/unwind/exception_writer.h"

#include "analysis/dwarf/put.h"
#include "analysis/unwind/lsda.h"

static void put_site(GByteArray *sites, CallSite site, uint64_t start, uint64_t end)
{
	if (start >= end)
		return;
	put_uleb(sites, start);
	put_uleb(sites, end - start);
	put_uleb(sites, site.pad);
	put_uleb(sites, site.action);
}

static void put_corrected(GByteArray *sites, CallSite site, const GArray *calls, uint64_t code,
			  uint64_t base)
{
	uint64_t from = site.offset, end = site.offset + site.size;
	for (guint i = 0; i < calls->len; i++) {
		Correction call = g_array_index(calls, Correction, i);
		uint64_t offset = call.address - code;
		if (!call.size || offset + call.size <= from || offset >= end)
			continue;
		put_site(sites, site, from, offset);
		from = offset + call.size;
		if (call.kind == CORRECTION_LANDING_PAD)
			put_site(sites, (CallSite){.pad = call.value - base, site.action}, offset,
				 from);
	}
	put_site(sites, site, from, end);
}

/* Just below the first landing pad, since a distance of 0 means none. */
static uint64_t lowest_base(const Lsda *table, const GArray *calls)
{
	uint64_t lowest = UINT64_MAX;
	for (guint i = 0; i < calls->len; i++)
		if (g_array_index(calls, Correction, i).kind == CORRECTION_LANDING_PAD)
			lowest = MIN(lowest, g_array_index(calls, Correction, i).value);
	Cursor sites = table->sites;
	for (CallSite site; lsda_next_site(&sites, table->site_encoding, &site);)
		lowest = site.pad ? MIN(lowest, table->pad_base + site.pad) : lowest;
	return lowest == UINT64_MAX ? 0 : lowest - 1;
}

/* `shift` is from the old place of the types to the new. */
static bool move_types(const Image *image, const Lsda *table, uint64_t count, uint64_t shift,
		       uint8_t *end)
{
	unsigned size = pointer_size(table->type_encoding);
	for (uint64_t number = 1; number <= count; number++) {
		uint64_t place = table->types_end - number * size;
		Cursor old = cursor_at(image, place);
		if (image_dynamic_relocation(image, place) ||
		    !pointer_store(end - number * size, place + shift, table->type_encoding,
				   cursor_pointer(&old, table->type_encoding)))
			return false;
	}
	return true;
}

bool exception_table_write(const Image *image, const FrameEntry *entry, const GArray *calls,
			   uint64_t address, GByteArray *bytes)
{
	enum { BASE_ENCODING = DW_EH_PE_pcrel | DW_EH_PE_sdata4 };
	Lsda table = {.type_encoding = DW_EH_PE_omit};
	LsdaExtent extent = {0};
	if (entry->lsda &&
	    (!lsda_read(image, entry, &table) || !lsda_measure(image, &table, &extent)))
		return false;

	uint64_t base = lowest_base(&table, calls);
	g_autoptr(GByteArray) sites = g_byte_array_new();
	if (!entry->lsda)
		put_corrected(sites, (CallSite){.size = entry->size}, calls, entry->address, base);
	Cursor old_sites = table.sites;
	for (CallSite site; lsda_next_site(&old_sites, table.site_encoding, &site);) {
		site.pad += site.pad ? table.pad_base - base : 0;
		put_corrected(sites, site, calls, entry->address, base);
	}

	uint8_t head[5] = {base ? BASE_ENCODING : DW_EH_PE_omit};
	if (base && !pointer_store(head + 1, address + bytes->len + 1, BASE_ENCODING, base))
		return false;
	g_byte_array_append(bytes, head, base ? sizeof head : 1);
	g_byte_array_append(bytes, &table.type_encoding, 1);
	g_autoptr(GByteArray) middle =
		g_byte_array_append(g_byte_array_new(), &(uint8_t){DW_EH_PE_uleb128}, 1);
	put_uleb(middle, sites->len);
	g_byte_array_append(middle, sites->data, sites->len);
	bool has_types = table.type_encoding != DW_EH_PE_omit;
	if (has_types)
		put_uleb(bytes, middle->len + table.types_end - table.actions);
	g_byte_array_append(bytes, middle->data, middle->len);

	/* The actions, the types and the specifications keep their distances. */
	guint start = bytes->len;
	uint64_t size = extent.end - table.actions;
	const uint8_t *rest = size ? image_bytes(image, table.actions, size) : NULL;
	if (!rest)
		return !size;
	g_byte_array_append(bytes, rest, (guint)size);
	return !has_types ||
	       move_types(image, &table, extent.type_count, address + start - table.actions,
			  bytes->data + start + (table.types_end - table.actions));
}
