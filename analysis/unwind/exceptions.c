#include "analysis/unwind/exceptions.h"

#include "support/hash.h"

enum {
	LONGEST_CHAIN = 1024, /* Actions and types of one call. A damaged chain may be a ring. */
	SHORT_TABLE = 256,    /* Bytes of call sites that are searched from the start each time. */
};

struct ExceptionTables {
	const Image *image;
	FrameTables *frames;

	GMutex lock;
	GHashTable *long_tables; /* The address of the call sites to a GArray of CallSite. */
	uint64_t room;		 /* For more sites. Damaged tables may overlap. */
};

/* The header of an LSDA. */
typedef struct {
	uint64_t pad_base, types_end, actions;
	bool has_pad_base;
	uint8_t type_encoding, site_encoding;
	Cursor sites;
} Table;

typedef struct {
	uint64_t offset, size, pad, action;
} CallSite;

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

static bool read_table(const Image *image, const FrameEntry *entry, Table *table)
{
	Cursor cursor = cursor_at(image, entry->lsda);
	uint8_t base_encoding = cursor_byte(&cursor);
	*table = (Table){entry->address, .has_pad_base = base_encoding != DW_EH_PE_omit};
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

static bool next_site(Cursor *sites, uint8_t encoding, CallSite *site)
{
	if (!cursor_has_more(sites))
		return false;
	site->offset = cursor_pointer(sites, encoding);
	site->size = cursor_pointer(sites, encoding);
	site->pad = cursor_pointer(sites, encoding);
	site->action = cursor_uleb(sites);
	return !sites->has_failed;
}

/* Leaves each site the part of its range in which a search from the start would find it. */
static GArray *list_sites(ExceptionTables *tables, const Table *table)
{
	GArray *listed = g_array_new(FALSE, FALSE, sizeof(CallSite));
	Cursor sites = table->sites;
	uint64_t reached = 0;
	for (CallSite site; tables->room && next_site(&sites, table->site_encoding, &site);) {
		uint64_t start = MAX(site.offset, reached), end = site.offset + site.size;
		if (end > start)
			g_array_append_vals(
				listed, &(CallSite){start, end - start, site.pad, site.action}, 1);
		reached = MAX(start, end);
		tables->room--;
	}
	return listed;
}

static const GArray *long_table(ExceptionTables *tables, const Table *table)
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

static ThrowKind find_site(const ExceptionTables *tables, const Table *table, uint64_t offset,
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

	while (next_site(&sites, table->site_encoding, site) && offset >= site->offset)
		if (offset - site->offset < site->size)
			return site->pad ? THROW_LANDS : THROW_PASSES;
	return sites.has_failed ? THROW_UNREADABLE : THROW_TERMINATES;
}

typedef struct {
	const Image *image;
	const Table *table;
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
}

/* One that only cleans up has the digest 0, like none at all. */
static bool digest_actions(const Image *image, const Table *table, uint64_t action,
			   uint64_t *digest)
{
	Chain chain = {image, table, 0, 0, false};
	bool catches = false;
	uint64_t place = table->actions + action - 1;
	for (uint64_t step = action; step && !chain.has_failed; place += step) {
		Cursor cursor = cursor_at(image, place);
		uint64_t filter = cursor_leb(&cursor, true);
		place = cursor.address;
		step = cursor_leb(&cursor, true);
		chain.has_failed = cursor.has_failed || ++chain.length > LONGEST_CHAIN;

		chain.digest = hash_pair(chain.digest + 1, filter);
		catches |= filter != 0;
		if ((int64_t)filter > 0)
			add_type(&chain, filter);
		else if (filter)
			add_specification(&chain, filter);
	}
	*digest = catches ? chain.digest : 0;
	return !chain.has_failed;
}

Throw exception_tables_at(const ExceptionTables *tables, uint64_t return_address)
{
	uint64_t address = return_address - 1;
	FrameEntry entry;
	if (!frame_tables_find(tables->frames, FRAMES_AT_RUN_TIME, address, &entry) ||
	    !entry.lsda || !entry.personality)
		return (Throw){.kind = THROW_PASSES};

	Table table;
	CallSite site = {0};
	if (!read_table(tables->image, &entry, &table))
		return (Throw){.kind = THROW_UNREADABLE};
	Throw result = {.kind = find_site(tables, &table, address - entry.address, &site)};
	if (result.kind != THROW_LANDS)
		return result;

	result.landing_pad = table.pad_base + site.pad;
	if (!digest_actions(tables->image, &table, site.action, &result.actions))
		return (Throw){.kind = THROW_UNREADABLE};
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
	Table table;
	return entry->lsda && read_table(tables->image, entry, &table) && table.has_pad_base &&
	       !table.pad_base;
}

GArray *exception_tables_sites(const ExceptionTables *tables, uint64_t address)
{
	FrameEntry entry;
	Table table;
	if (!frame_tables_find(tables->frames, FRAMES_AT_RUN_TIME, address, &entry) ||
	    !entry.lsda || !entry.personality || !read_table(tables->image, &entry, &table))
		return NULL;
	GArray *ranges = g_array_new(FALSE, FALSE, sizeof(CallSiteRange));
	for (CallSite site;
	     ranges->len < entry.size && next_site(&table.sites, table.site_encoding, &site);)
		if (site.offset < entry.size)
			g_array_append_vals(
				ranges,
				&(CallSiteRange){entry.address + site.offset,
						 MIN(site.size, entry.size - site.offset),
						 site.pad ? table.pad_base + site.pad : 0},
				1);
	return ranges;
}
