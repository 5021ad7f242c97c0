#include "analysis/unwind/exceptions.h"

#include "analysis/unwind/lsda.h"

enum {
	SHORT_TABLE = 256, /* Bytes of call sites that are searched from the start each time. */
};

struct ExceptionTables {
	const Image *image;
	FrameTables *frames;

	GMutex lock;
	GHashTable *long_tables; /* The address of the call sites to a GArray of CallSite. */
	uint64_t room;		 /* For more sites. Damaged tables may overlap. */
};

ExceptionTables *exception_tables_read(const Image *image)
{
	ExceptionTables *tables = g_new0(ExceptionTables, 1);
	tables->image = image;
	tables->frames = frame_tables_new(image);
	tables->long_tables =
		g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
	tables->room = image->file->size / 4;
	g_mutex_init(&tables->lock);
	return tables;
}

void exception_tables_free(ExceptionTables *tables)
{
	g_mutex_clear(&tables->lock);
	g_hash_table_unref(tables->long_tables);
	frame_tables_free(tables->frames);
	g_free(tables);
}

const FrameTables *exception_tables_frames(const ExceptionTables *tables)
{
	return tables->frames;
}

/* Leaves each site the part of its range in which a search from the start would find it. */
static GArray *list_sites(ExceptionTables *tables, const Lsda *table)
{
	GArray *listed = g_array_new(FALSE, FALSE, sizeof(CallSite));
	Cursor sites = table->sites;
	uint64_t reached = 0;
	for (CallSite site; tables->room && lsda_next_site(&sites, table->site_encoding, &site);) {
		uint64_t start = MAX(site.offset, reached), end = site.offset + site.size;
		if (end > start)
			g_array_append_vals(
				listed, &(CallSite){start, end - start, site.pad, site.action}, 1);
		reached = MAX(start, end);
		tables->room--;
	}
	return listed;
}

static const GArray *long_table(ExceptionTables *tables, const Lsda *table)
{
	g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&tables->lock);
	gpointer key = (gpointer)(uintptr_t)table->sites.address;
	GArray *listed = g_hash_table_lookup(tables->long_tables, key);
	if (!listed) {
		listed = list_sites(tables, table);
		g_hash_table_insert(tables->long_tables, key, listed);
	}
	return listed;
}

static ThrowKind find_site(const ExceptionTables *tables, const Lsda *table, uint64_t offset,
			   CallSite *site)
{
	Cursor sites = table->sites;
	if (sites.end - sites.at > SHORT_TABLE) {
		const CallSite *found =
			span_holding(long_table((ExceptionTables *)tables, table), offset);
		if (!found)
			return THROW_TERMINATES;
		*site = *found;
		return site->pad ? THROW_LANDS : THROW_PASSES;
	}

	while (lsda_next_site(&sites, table->site_encoding, site) && offset >= site->offset)
		if (offset - site->offset < site->size)
			return site->pad ? THROW_LANDS : THROW_PASSES;
	return sites.has_failed ? THROW_UNREADABLE : THROW_TERMINATES;
}

Throw exception_tables_at(const ExceptionTables *tables, uint64_t return_address)
{
	uint64_t address = return_address - 1;
	FrameEntry entry;
	if (!frame_tables_find_handlers(tables->frames, address, &entry))
		return (Throw){.kind = THROW_PASSES};

	Lsda table;
	CallSite site = {0};
	if (!lsda_read(tables->image, &entry, &table))
		return (Throw){.kind = THROW_UNREADABLE};
	Throw result = {.kind = find_site(tables, &table, address - entry.address, &site)};
	if (result.kind != THROW_LANDS)
		return result;

	result.landing_pad = table.pad_base + site.pad;
	LsdaExtent extent = {0};
	if (!lsda_follow_actions(tables->image, &table, site.action, &extent))
		return (Throw){.kind = THROW_UNREADABLE};
	result.actions = extent.digest;
	return result;
}

bool exception_tables_may_pop(const ExceptionTables *tables, uint64_t return_address)
{
	FrameEntry entry;
	return frame_tables_find(tables->frames, FRAMES_AT_RUN_TIME, return_address - 1, &entry) &&
	       cursor_has_more(&entry.program) &&
	       memchr(entry.program.at, DW_CFA_GNU_args_size,
		      (size_t)(entry.program.end - entry.program.at));
}

bool exception_tables_count_from_zero(const ExceptionTables *tables, const FrameEntry *entry)
{
	Lsda table;
	return entry->lsda && lsda_read(tables->image, entry, &table) && table.has_pad_base &&
	       !table.pad_base;
}

GArray *exception_tables_sites(const ExceptionTables *tables, uint64_t address)
{
	FrameEntry entry;
	Lsda table;
	if (!frame_tables_find_handlers(tables->frames, address, &entry) ||
	    !lsda_read(tables->image, &entry, &table))
		return NULL;
	GArray *ranges = g_array_new(FALSE, FALSE, sizeof(CallSiteRange));
	for (CallSite site;
	     ranges->len < entry.size && lsda_next_site(&table.sites, table.site_encoding, &site);)
		if (site.offset < entry.size)
			g_array_append_vals(
				ranges,
				&(CallSiteRange){entry.address + site.offset,
						 MIN(site.size, entry.size - site.offset),
						 site.pad ? table.pad_base + site.pad : 0},
				1);
	return ranges;
}
