#include "analysis/reduce/chunks.h"

#include "analysis/code/references.h"

static Chunk *nth(const GArray *chunks, guint index)
{
	return &g_array_index(chunks, Chunk, index);
}

/* The tables are written anew. The PLT stays, since BOLT finds its entries by reading it whole. */
static bool has_chunks(const Region *region)
{
	const ElfSection *section = region->section;
	uint32_t type = section->header.sh_type;
	bool is_table = type == SHT_DYNAMIC || type == SHT_DYNSYM || type == SHT_STRTAB ||
			type == SHT_RELA || type == SHT_RELR;
	return !is_table && !g_str_has_prefix(section->name, ".eh_frame") &&
	       !g_str_has_prefix(section->name, ".plt") && !g_str_equal(section->name, ".iplt");
}

static void add_cut(GArray *cuts, uint64_t address, bool is_symbol)
{
	g_array_append_vals(cuts, &(Span){address, is_symbol}, 1);
}

/* Spans, whose size is 1 where a symbol stands. */
static GArray *find_cuts(const Image *image, const GArray *frames)
{
	GArray *cuts = g_array_new(FALSE, FALSE, sizeof(Span));
	for (guint i = 0; i < image->symbols->len; i++) {
		const GElf_Sym *symbol = &image_symbol(image, i)->symbol;
		if (symbol_is_placed(image, symbol) && symbol->st_size)
			add_cut(cuts, symbol->st_value + symbol->st_size, false);
	}
	for (guint i = 0; i < frames->len; i++)
		add_cut(cuts, g_array_index(frames, FrameEntry, i).lsda, false);
	for (guint i = 0; i < image->symbols->len; i++)
		if (symbol_is_placed(image, &image_symbol(image, i)->symbol))
			add_cut(cuts, image_symbol(image, i)->symbol.st_value, true);
	sort_by_address(cuts); /* It is stable, so a symbol is the last at its address. */
	return cuts;
}

static bool has_dynamic_relocation(const Image *image, const Chunk *chunk)
{
	const GArray *all = image->dynamic_relocations;
	return spans_starting_until(all, chunk->address + chunk->size - 1) >
	       spans_starting_until(all, chunk->address - 1);
}

static bool is_blank(const Image *image, const Chunk *chunk)
{
	const uint8_t *bytes = image_bytes(image, chunk->address, chunk->size);
	bool is_zero = !bytes || (!bytes[0] && memcmp(bytes, bytes + 1, chunk->size - 1) == 0);
	return is_zero && !image_relocation_in(image, chunk->address, chunk->size) &&
	       !has_dynamic_relocation(image, chunk);
}

/* Only what the notes say can go, since BOLT must still be able to walk them. */
static void cut_notes(const Image *image, const Region *region, GArray *chunks)
{
	Elf_Data *data = elf_getdata(region->section->handle, NULL);
	GElf_Nhdr note;
	size_t name = 0, content = 0;
	for (size_t at = 0; data && (at = gelf_getnote(data, at, &note, &name, &content));) {
		Chunk chunk = {region->address + content,
			       note.n_descsz,
			       region,
			       NULL,
			       RANK_REST,
			       CHUNK_BLANK};
		if (chunk.size && !is_blank(image, &chunk))
			g_array_append_val(chunks, chunk);
	}
}

static void cut_region(const Image *image, const Region *region, const GArray *cuts, uint64_t grain,
		       GArray *chunks)
{
	bool is_cut_by_grain = region->bytes && !region->is_code &&
			       !g_str_equal(region->section->name, ".gcc_except_table");
	uint64_t end = region->address + region->size;
	for (uint64_t at = region->address; at < end;) {
		const Span *all = (const Span *)cuts->data;
		guint passed = spans_starting_until(cuts, at);
		bool is_named = passed && all[passed - 1].address == at && all[passed - 1].size;
		uint64_t next = passed < cuts->len ? MIN(all[passed].address, end) : end;
		const Routine *routine = image_routine_at(image, at);
		if (routine)
			next = routine->address + routine->size;
		else if (is_cut_by_grain)
			next = MIN(next, round_up(at + 1, grain));
		Chunk chunk = {at, next - at, region, routine, RANK_REST, CHUNK_BLANK};
		if (routine || is_named || !is_blank(image, &chunk))
			g_array_append_val(chunks, chunk);
		at = next;
	}
}

static void add_target(GArray *targets, uint64_t address)
{
	g_array_append_val(targets, address);
}

static void add_named_by_code(const Image *image, const Chunk *chunk, GArray *targets)
{
	Sweep sweep = {.image = image};
	uint64_t end = chunk->address + chunk->size;
	for (uint64_t at = chunk->address;
	     at < end && sweep_step(&sweep, image_bytes(image, at, 1), end - at, at);
	     at += sweep.instruction.length)
		for (size_t i = 0; i < REFERENCE_COUNT; i++)
			if (sweep.references[i].use != USE_NONE &&
			    (image->is_fixed || !sweep.references[i].is_doubtful))
				add_target(targets, sweep.references[i].target);
}

static void add_named_by_relocations(const Image *image, const Chunk *chunk, GArray *targets)
{
	const GArray *all = chunk->region->relocations;
	/* There the addend counts from the instruction's end, and the code has told the target. */
	bool is_decoded = chunk->routine && has_address_fields(image);
	for (guint i = all ? spans_starting_until(all, chunk->address - 1) : 0; all && i < all->len;
	     i++) {
		const Elf64_Rela *kept = &g_array_index(all, Elf64_Rela, i);
		if (kept->r_offset - chunk->address >= chunk->size)
			break;
		if (ELF64_R_SYM(kept->r_info) >= image->symbols->len)
			continue;
		const GElf_Sym *symbol = &image_symbol(image, ELF64_R_SYM(kept->r_info))->symbol;
		if (GELF_ST_TYPE(symbol->st_info) != STT_SECTION)
			add_target(targets, symbol->st_value);
		if (!is_decoded)
			add_target(targets, symbol->st_value + (uint64_t)kept->r_addend);
	}

	all = image->dynamic_relocations;
	for (guint i = spans_starting_until(all, chunk->address - 1); i < all->len; i++) {
		const DynamicRelocation *each = &g_array_index(all, DynamicRelocation, i);
		if (each->place - chunk->address >= chunk->size)
			break;
		uint64_t base = each->symbol ? g_array_index(image->dynamic_symbols, ElfSymbol,
							     each->symbol)
						       .symbol.st_value
					     : 0;
		add_target(targets, base + (uint64_t)each->addend);
	}
}

/* The chunks that one refers to. */
static GPtrArray *named_by(const Image *image, const GArray *chunks, const Chunk *chunk)
{
	g_autoptr(GArray) targets = g_array_new(FALSE, FALSE, sizeof(uint64_t));
	if (chunk->routine && image->machine)
		add_named_by_code(image, chunk, targets);
	add_named_by_relocations(image, chunk, targets);
	GPtrArray *named = g_ptr_array_new();
	for (guint i = 0; i < targets->len; i++) {
		Chunk *other = chunk_at(chunks, g_array_index(targets, uint64_t, i));
		if (other && other != chunk)
			g_ptr_array_add(named, other);
	}
	return named;
}

static void rank_as_neighbor(Chunk *chunk)
{
	chunk->rank = MIN(chunk->rank, chunk->routine ? RANK_FAR : RANK_NEAR);
}

static void rank_chunks(const Draft *draft, const GArray *chunks)
{
	g_autoptr(GHashTable) families = g_hash_table_new(NULL, NULL);
	for (guint i = 0; i < draft->culprits->len; i++) {
		Chunk *culprit = chunk_at(chunks, g_array_index(draft->culprits, uint64_t, i));
		if (culprit)
			culprit->rank = RANK_CULPRIT;
		if (culprit && culprit->routine)
			g_hash_table_add(families, GUINT_TO_POINTER(culprit->routine->family));
	}
	for (guint i = 0; i < chunks->len; i++) {
		Chunk *chunk = nth(chunks, i);
		if (!chunk->routine)
			chunk->rank = MIN(chunk->rank, RANK_FAR);
		else if (g_hash_table_contains(families, GUINT_TO_POINTER(chunk->routine->family)))
			chunk->rank = RANK_CULPRIT;
	}
	for (guint i = 0; i < chunks->len; i++) {
		Chunk *chunk = nth(chunks, i);
		g_autoptr(GPtrArray) named = named_by(draft->image, chunks, chunk);
		for (guint n = 0; n < named->len; n++) {
			Chunk *other = named->pdata[n];
			if (chunk->rank == RANK_CULPRIT)
				rank_as_neighbor(other);
			else if (other->rank == RANK_CULPRIT)
				rank_as_neighbor(chunk);
		}
	}
}

static void need_stub(Chunk *chunk)
{
	if (chunk && chunk->routine && chunk->state == CHUNK_BLANK)
		chunk->state = CHUNK_STUB;
}

/* BOLT stops at a reference into code where it knows no function. */
static void add_stubs(const Image *image, const GArray *chunks)
{
	const ElfSection *section = elf_section_of_type(image->file, SHT_DYNAMIC);
	Elf_Data *data = section ? elf_getdata(section->handle, NULL) : NULL;
	GElf_Dyn entry;
	need_stub(chunk_at(chunks, image->file->header.e_entry));
	for (int i = 0; data && gelf_getdyn(data, i, &entry); i++)
		if (entry.d_tag == DT_INIT || entry.d_tag == DT_FINI)
			need_stub(chunk_at(chunks, entry.d_un.d_ptr));

	for (guint i = 0; i < chunks->len; i++) {
		const Chunk *chunk = nth(chunks, i);
		if (chunk->state != CHUNK_KEPT)
			continue;
		g_autoptr(GPtrArray) named = named_by(image, chunks, chunk);
		for (guint n = 0; n < named->len; n++)
			need_stub(named->pdata[n]);
		/* A function of no size reaches to the next. */
		if (chunk->routine && !image_symbol(image, chunk->routine->symbol)->symbol.st_size)
			need_stub(chunk_at(chunks, chunk->address + chunk->size));
	}
}

GArray *chunks_select(const Draft *draft, const GArray *frames, uint64_t grain)
{
	const Image *image = draft->image;
	GArray *chunks = g_array_new(FALSE, FALSE, sizeof(Chunk));
	g_autoptr(GArray) cuts = find_cuts(image, frames);
	for (guint i = 0; i < image->regions->len; i++) {
		const Region *region = &g_array_index(image->regions, Region, i);
		if (region->section->header.sh_type == SHT_NOTE)
			cut_notes(image, region, chunks);
		else if (has_chunks(region))
			cut_region(image, region, cuts, grain, chunks);
	}
	if (!draft->selection->kept)
		rank_chunks(draft, chunks);
	for (guint i = 0; i < chunks->len; i++)
		if (selection_keeps(draft->selection, nth(chunks, i)->rank))
			nth(chunks, i)->state = CHUNK_KEPT;

	for (guint i = 0; i < frames->len; i++) {
		const FrameEntry *frame = &g_array_index(frames, FrameEntry, i);
		Chunk *table = frame->lsda ? chunk_at(chunks, frame->lsda) : NULL;
		if (table && chunks_keep(chunks, frame->address))
			table->state = CHUNK_KEPT;
	}
	add_stubs(image, chunks);
	return chunks;
}

void chunks_blank(const Draft *draft, const GArray *chunks)
{
	const Machine *machine = draft->image->machine;
	for (guint i = 0; i < chunks->len; i++) {
		const Chunk *chunk = nth(chunks, i);
		if (chunk->state == CHUNK_KEPT || !chunk->region->bytes)
			continue;
		uint8_t *bytes = draft_bytes(draft, chunk->region->section) +
				 (chunk->address - chunk->region->address);
		if (chunk->state == CHUNK_STUB && machine && chunk->size < machine->return_size)
			continue;
		memset(bytes, 0, chunk->size);
		if (chunk->state == CHUNK_STUB && machine)
			memcpy(bytes, &machine->return_code, machine->return_size);
	}
}
