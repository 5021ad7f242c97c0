/*
 * The table has grown, and sections follow it closely. Room comes from an entry that repeats
 * another, or else from moving sections that only the loader looks for into BOLT's segment. Notes
 * just slide up, since a core dump finds the build ID in the first page.
 */
#include "analysis/elf_headers.h"

#include <string.h>
#include <unistd.h>

#include "analysis/elf_check.h"
#include "analysis/elf_loaded.h"

enum { MOST_MOVES = 16, GRAIN = 64, CHUNK = 1 << 20 };

typedef struct {
	size_t index;
	GElf_Shdr from, to;
	GBytes *bytes;
} Move;

typedef struct {
	const ElfFile *file;
	GArray *segments; /* GElf_Phdr */
	uint64_t base;	  /* The address of the file's header. */
	Move moves[MOST_MOVES];
	size_t move_count;
	uint64_t front_end;   /* All from the file's header to here is written anew. */
	uint64_t cut, growth; /* What lies from `cut` on goes further back in the file. */
	int fd;
} Layout;

/* The dynamic tag that is a loader's only way to a section of this type, or DT_NULL. */
static int64_t tag_of_movable(uint32_t section_type)
{
	switch (section_type) {
	case SHT_HASH:
		return DT_HASH;
	case SHT_GNU_HASH:
		return DT_GNU_HASH;
	case SHT_DYNSYM:
		return DT_SYMTAB;
	default:
		return DT_NULL;
	}
}

Elf64_Dyn elf_entry_following_table(const ElfFile *input, const ElfFile *output, Elf64_Dyn entry)
{
	for (size_t i = 1; i < input->section_count; i++) {
		const GElf_Shdr *before = &input->sections[i].header;
		if (tag_of_movable(before->sh_type) != entry.d_tag ||
		    before->sh_addr != entry.d_un.d_ptr)
			continue;
		const ElfSection *after = elf_section_of_type(output, before->sh_type);
		if (after)
			entry.d_un.d_ptr = after->header.sh_addr;
		break;
	}
	return entry;
}

static GElf_Phdr *segment(const Layout *layout, guint index)
{
	return &g_array_index(layout->segments, GElf_Phdr, index);
}

static uint64_t table_size(const Layout *layout)
{
	return layout->segments->len * sizeof(Elf64_Phdr);
}

static uint64_t aligned(uint64_t value, uint64_t alignment)
{
	return alignment > 1 ? (value + alignment - 1) / alignment * alignment : value;
}

/* The loaded section that comes first of those that end after an offset; 0 for none. */
static size_t section_after(const ElfFile *file, uint64_t offset)
{
	size_t first = 0;
	for (size_t i = 1; i < file->section_count; i++) {
		const GElf_Shdr *header = &file->sections[i].header;
		if ((header->sh_flags & SHF_ALLOC) && header->sh_type != SHT_NOBITS &&
		    header->sh_size && header->sh_offset + header->sh_size > offset &&
		    (!first || header->sh_offset < file->sections[first].header.sh_offset))
			first = i;
	}
	return first;
}

/* Loaders read the property note through PT_GNU_PROPERTY, so its PT_NOTE can go. */
static void drop_spare_entry(Layout *layout)
{
	const GElf_Phdr *property = elf_segment_of_type(layout->file, PT_GNU_PROPERTY);
	for (guint i = 0; property && i < layout->segments->len; i++) {
		const GElf_Phdr *note = segment(layout, i);
		if (note->p_type == PT_NOTE && note->p_offset == property->p_offset &&
		    note->p_filesz == property->p_filesz) {
			g_array_remove_index(layout->segments, i);
			return;
		}
	}
}

bool elf_section_can_move(const ElfFile *file, const GElf_Shdr *header)
{
	const GElf_Phdr *interpreter = elf_segment_of_type(file, PT_INTERP);
	if (header->sh_addralign > GRAIN || !elf_bytes(file, header->sh_offset, header->sh_size))
		return false;
	return header->sh_type == SHT_NOTE || tag_of_movable(header->sh_type) != DT_NULL ||
	       (interpreter && interpreter->p_offset == header->sh_offset &&
		interpreter->p_filesz == header->sh_size);
}

/* Takes sections from the front until the table and the notes end before the next one. */
static bool clear_front(Layout *layout)
{
	const ElfFile *file = layout->file;
	uint64_t used = sizeof(Elf64_Ehdr) + table_size(layout), taken = 0;
	for (;;) {
		size_t index = section_after(file, taken);
		const GElf_Shdr *header = &file->sections[index].header;
		bool is_note = header->sh_type == SHT_NOTE;
		if (!index)
			return false;
		/* Notes that share a segment stay together. */
		if (header->sh_offset >= used && !(is_note && header->sh_offset == taken))
			break;
		if (layout->move_count == MOST_MOVES || !elf_section_can_move(file, header) ||
		    header->sh_addr - header->sh_offset != layout->base)
			return false;
		Move *move = &layout->moves[layout->move_count++];
		*move = (Move){index, *header, *header, NULL};
		taken = header->sh_offset + header->sh_size;
		if (is_note) {
			move->to.sh_offset = aligned(used, header->sh_addralign);
			move->to.sh_addr = layout->base + move->to.sh_offset;
			used = move->to.sh_offset + header->sh_size;
		}
	}
	layout->front_end = MAX(used, taken);
	const GElf_Phdr *first = elf_segment_at(file, layout->base);
	return first && layout->front_end <= MIN(first->p_filesz, file->size);
}

/* Lays the sections that leave the front out from an offset in a segment. Returns their end. */
static uint64_t place(Layout *layout, const GElf_Phdr *load, uint64_t offset)
{
	for (size_t i = 0; i < layout->move_count; i++) {
		GElf_Shdr *to = &layout->moves[i].to;
		if (to->sh_type == SHT_NOTE)
			continue;
		to->sh_offset = aligned(offset, to->sh_addralign);
		to->sh_addr = load->p_vaddr + (to->sh_offset - load->p_offset);
		offset = to->sh_offset + to->sh_size;
	}
	return offset;
}

/* Not at its very start: llvm-strip 14 would then align the segment as it does PT_INTERP. */
static bool place_where_table_was(Layout *layout)
{
	const ElfFile *file = layout->file;
	uint64_t table = file->header.e_phoff;
	size_t next = section_after(file, table);
	for (guint i = 0; next && table > layout->front_end && i < layout->segments->len; i++) {
		const GElf_Phdr *load = segment(layout, i);
		if (load->p_type == PT_LOAD && load->p_offset == table)
			return place(layout, load, table + 1) <=
			       MIN(file->sections[next].header.sh_offset, table + load->p_filesz);
	}
	return false;
}

static bool place_at_end(Layout *layout)
{
	GElf_Phdr *last = NULL;
	for (guint i = 0; i < layout->segments->len; i++)
		if (segment(layout, i)->p_type == PT_LOAD)
			last = segment(layout, i);
	if (!last || !elf_bytes(layout->file, last->p_offset, last->p_filesz))
		return false;
	uint64_t cut = last->p_offset + last->p_filesz, size = place(layout, last, cut) - cut;
	if (!size)
		return true;
	if ((last->p_flags & PF_W) || last->p_filesz != last->p_memsz ||
	    section_after(layout->file, cut))
		return false;
	last->p_memsz = last->p_filesz += size;
	layout->cut = cut;
	layout->growth = aligned(size, GRAIN);
	return true;
}

static const Move *move_at(const Layout *layout, uint64_t address)
{
	for (size_t i = 0; i < layout->move_count; i++)
		if (address - layout->moves[i].from.sh_addr < layout->moves[i].from.sh_size)
			return &layout->moves[i];
	return NULL;
}

static const Move *move_of(const Layout *layout, size_t section)
{
	for (size_t i = 0; i < layout->move_count; i++)
		if (layout->moves[i].index == section)
			return &layout->moves[i];
	return NULL;
}

static uint64_t shift_of(const Move *move)
{
	return move->to.sh_addr - move->from.sh_addr;
}

/* False when a segment would be torn. */
static bool follow_with_segments(Layout *layout)
{
	for (guint i = 0; i < layout->segments->len; i++) {
		GElf_Phdr *entry = segment(layout, i);
		if (entry->p_type == PT_PHDR) {
			entry->p_offset = sizeof(Elf64_Ehdr);
			entry->p_paddr = entry->p_vaddr = layout->base + entry->p_offset;
			entry->p_memsz = entry->p_filesz = table_size(layout);
			continue;
		}
		const Move *first = move_at(layout, entry->p_vaddr);
		if (entry->p_type == PT_LOAD || !entry->p_filesz || !first)
			continue;
		const Move *last = move_at(layout, entry->p_vaddr + entry->p_filesz - 1);
		if (!last || shift_of(first) != shift_of(last))
			return false;
		entry->p_offset += first->to.sh_offset - first->from.sh_offset;
		entry->p_paddr = entry->p_vaddr += shift_of(first);
	}
	return true;
}

/* Code may know the address of what has a name, other than the C runtime's label of its note. */
static bool moves_named_data(const Layout *layout, uint32_t table)
{
	g_autoptr(GArray) symbols = elf_symbols(layout->file, table);
	for (guint i = 1; i < symbols->len; i++) {
		const ElfSymbol *entry = &g_array_index(symbols, ElfSymbol, i);
		if (move_of(layout, entry->symbol.st_shndx) &&
		    move_at(layout, entry->symbol.st_value) &&
		    GELF_ST_TYPE(entry->symbol.st_info) != STT_SECTION && *entry->name != '$' &&
		    *entry->name && !g_str_equal(entry->name, "__abi_tag"))
			return true;
	}
	return false;
}

static bool plan(Layout *layout)
{
	const ElfFile *file = layout->file;
	const GElf_Phdr *first = elf_segment_of_type(file, PT_LOAD);
	if (!first || first->p_offset)
		return false;
	layout->base = first->p_vaddr;
	size_t front = section_after(file, 0);
	if (sizeof(Elf64_Ehdr) + table_size(layout) > file->sections[front].header.sh_offset)
		drop_spare_entry(layout);
	return clear_front(layout) && (place_where_table_was(layout) || place_at_end(layout)) &&
	       follow_with_segments(layout) &&
	       !(layout->move_count &&
		 (moves_named_data(layout, SHT_SYMTAB) || moves_named_data(layout, SHT_DYNSYM)));
}

static uint64_t pushed_back(const Layout *layout, uint64_t offset)
{
	return offset >= layout->cut ? offset + layout->growth : offset;
}

static bool write_zeros(const Layout *layout, uint64_t offset, uint64_t size, GError **error)
{
	g_autofree void *zeros = g_malloc0(size);
	return elf_write_at(layout->fd, zeros, size, offset, error);
}

/* These three edit the file as it is laid out now, and what moves takes the edits along. */
static bool write_symbols(const Layout *layout, GError **error)
{
	g_autoptr(GArray) symbols = elf_symbols(layout->file, SHT_SYMTAB);
	const ElfSection *table = elf_section_of_type(layout->file, SHT_SYMTAB);
	for (guint i = 1; i < symbols->len; i++) {
		GElf_Sym symbol = g_array_index(symbols, ElfSymbol, i).symbol;
		const Move *move = move_of(layout, symbol.st_shndx);
		if (!move || move != move_at(layout, symbol.st_value))
			continue;
		symbol.st_value += shift_of(move);
		if (!elf_write_at(layout->fd, &symbol, sizeof symbol,
				  table->header.sh_offset + i * sizeof symbol, error))
			return false;
	}
	return true;
}

static bool write_dynamic(const Layout *layout, GError **error)
{
	g_autoptr(GArray) entries = elf_loaded_dynamic(layout->file);
	const GElf_Phdr *dynamic = elf_segment_of_type(layout->file, PT_DYNAMIC);
	for (guint i = 0; i < entries->len; i++) {
		Elf64_Dyn entry = g_array_index(entries, Elf64_Dyn, i);
		const Move *move = move_at(layout, entry.d_un.d_ptr);
		if (!move || entry.d_tag != tag_of_movable(move->from.sh_type))
			continue;
		entry.d_un.d_ptr += shift_of(move);
		if (!elf_write_at(layout->fd, &entry, sizeof entry,
				  dynamic->p_offset + i * sizeof entry, error))
			return false;
	}
	return true;
}

static bool write_section_headers(const Layout *layout, GError **error)
{
	const ElfFile *file = layout->file;
	for (size_t i = 1; i < file->section_count; i++) {
		const Move *move = move_of(layout, i);
		GElf_Shdr header = move ? move->to : file->sections[i].header;
		if (!(header.sh_flags & SHF_ALLOC))
			header.sh_offset = pushed_back(layout, header.sh_offset);
		if (!elf_write_at(layout->fd, &header, sizeof header,
				  file->header.e_shoff + i * sizeof header, error))
			return false;
	}
	return true;
}

static bool write_tail(const Layout *layout, GError **error)
{
	g_autofree void *chunk = g_malloc(CHUNK);
	for (uint64_t end = layout->file->size; end > layout->cut;) {
		size_t size = MIN(end - layout->cut, CHUNK);
		end -= size;
		if (pread(layout->file->fd, chunk, size, (off_t)end) != (ssize_t)size)
			return elf_fail_errno(error);
		if (!elf_write_at(layout->fd, chunk, size, end + layout->growth, error))
			return false;
	}
	return write_zeros(layout, layout->cut, layout->growth, error);
}

static bool write_front(const Layout *layout, GError **error)
{
	GElf_Ehdr header = layout->file->header;
	uint64_t old_table = pushed_back(layout, header.e_phoff);
	header.e_phoff = sizeof header;
	header.e_phnum = (uint16_t)layout->segments->len;
	header.e_shoff = pushed_back(layout, header.e_shoff);
	bool written = write_zeros(layout, old_table,
				   layout->file->segment_count * sizeof(Elf64_Phdr), error) &&
		       write_zeros(layout, 0, layout->front_end, error) &&
		       elf_write_at(layout->fd, &header, sizeof header, 0, error) &&
		       elf_write_at(layout->fd, layout->segments->data, table_size(layout),
				    sizeof header, error);
	for (size_t i = 0; written && i < layout->move_count; i++) {
		const Move *move = &layout->moves[i];
		written = elf_write_at(layout->fd, g_bytes_get_data(move->bytes, NULL),
				       move->to.sh_size, move->to.sh_offset, error);
	}
	return written;
}

static bool write_layout(Layout *layout, const char *path, GError **error)
{
	const ElfFile *file = layout->file;
	layout->fd = elf_open_with_size(path, file->size + layout->growth, error);
	if (layout->fd < 0)
		return false;
	for (size_t i = 0; i < layout->move_count; i++) {
		const GElf_Shdr *from = &layout->moves[i].from;
		layout->moves[i].bytes =
			g_bytes_new(elf_bytes(file, from->sh_offset, from->sh_size), from->sh_size);
	}
	bool written = write_symbols(layout, error) && write_dynamic(layout, error) &&
		       write_section_headers(layout, error) &&
		       (!layout->growth || write_tail(layout, error)) && write_front(layout, error);
	for (size_t i = 0; i < layout->move_count; i++)
		g_bytes_unref(layout->moves[i].bytes);
	close(layout->fd);
	return written;
}

static char *describe(const Layout *layout, bool adds_stack)
{
	GString *text = g_string_new(adds_stack ? "restored PT_GNU_STACK"
						: "put the program headers back at the start");
	const char *lead = ", in the room of ";
	for (size_t i = 0; i < layout->move_count; i++) {
		if (layout->moves[i].from.sh_type == SHT_NOTE)
			continue;
		g_string_append_printf(text, "%s%.64s", lead,
				       layout->file->sections[layout->moves[i].index].name);
		lead = " and ";
	}
	return g_string_free(text, FALSE);
}

char *elf_headers_restore(const ElfFile *file, const char *path, const GElf_Phdr *stack,
			  GError **error)
{
	if (!elf_is_native64(file) || !file->section_count ||
	    file->segment_count >= ELF_MOST_SEGMENTS ||
	    (!stack && file->header.e_phoff == sizeof(Elf64_Ehdr)))
		return NULL;
	g_autoptr(GArray) segments = g_array_new(FALSE, FALSE, sizeof(GElf_Phdr));
	g_array_append_vals(segments, file->segments, (guint)file->segment_count);
	g_array_append_vals(segments, stack, stack != NULL);
	Layout layout = {.file = file, .segments = segments};
	if (!plan(&layout))
		return NULL;
	/* The names are in the file, which is about to change under its mapping. */
	g_autofree char *deed = describe(&layout, stack != NULL);
	return write_layout(&layout, path, error) ? g_steal_pointer(&deed) : NULL;
}
