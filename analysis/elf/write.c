/* Lays an edited file out and writes it. What is loaded keeps its offset wherever it can. */
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "analysis/elf/edit.h"

typedef struct {
	ElfEdit *edit;
	int fd;
	uint64_t end;	   /* Of what has been placed. */
	GArray *order;	   /* The old index (guint) of each section that is written. */
	guint *new_index;  /* By the old one; 0 for a section that is removed. */
	uint64_t *offsets; /* Of the sections, by the old index. */
	GError **error;	   /* The first. */
} Writer;

static void put(const Writer *writer, const void *bytes, size_t size, uint64_t offset)
{
	if (!*writer->error)
		elf_write_at(writer->fd, bytes, size, offset, writer->error);
}

/* An empty range may lie at a segment's end. */
static bool find_offset(const ElfEdit *edit, uint64_t address, uint64_t size, uint64_t *offset)
{
	bool is_found = false;
	for (guint i = 0; i < edit->segments->len; i++) {
		const GElf_Phdr *load = elf_edit_segment(edit, i);
		uint64_t into = address - load->p_vaddr;
		if (load->p_type == PT_LOAD && into <= load->p_memsz &&
		    size <= load->p_memsz - into) {
			*offset = load->p_offset + into;
			is_found = true;
		}
	}
	return is_found;
}

static void place_segments(Writer *writer)
{
	const ElfEdit *edit = writer->edit;
	for (guint i = 0; i < edit->segments->len; i++) {
		GElf_Phdr *load = elf_edit_segment(edit, i);
		if (load->p_type != PT_LOAD)
			continue;
		if (load->p_offset < writer->end)
			load->p_offset =
				writer->end + (load->p_vaddr - writer->end) % MAX(load->p_align, 1);
		writer->end = load->p_offset + load->p_filesz;
	}
	for (guint i = 0; i < edit->segments->len; i++) {
		GElf_Phdr *each = elf_edit_segment(edit, i);
		if (each->p_type != PT_LOAD && each->p_type != PT_GNU_STACK && each->p_memsz)
			find_offset(edit, each->p_vaddr, MIN(each->p_filesz, 1), &each->p_offset);
	}
}

static void put_loaded_bytes(const Writer *writer)
{
	const ElfFile *file = writer->edit->file;
	for (const GElf_Phdr *old = file->segments; old < file->segments + file->segment_count;
	     old++) {
		uint64_t offset = 0;
		if (old->p_type == PT_LOAD &&
		    find_offset(writer->edit, old->p_vaddr, old->p_filesz, &offset))
			put(writer, writer->edit->bytes + old->p_offset, old->p_filesz, offset);
	}
}

/* Tools expect the loaded sections to come first, so new ones go before the old unloaded. */
static void order_sections(Writer *writer)
{
	const ElfEdit *edit = writer->edit;
	guint old_count = (guint)edit->file->section_count, loaded_end = old_count;
	while (loaded_end > 1 &&
	       !(elf_edit_section(edit, loaded_end - 1)->header.sh_flags & SHF_ALLOC))
		loaded_end--;
	const guint ranges[][2] = {
		{0, loaded_end}, {old_count, edit->sections->len}, {loaded_end, old_count}};
	for (size_t r = 0; r < G_N_ELEMENTS(ranges); r++)
		for (guint i = ranges[r][0]; i < ranges[r][1]; i++) {
			if (elf_edit_section(edit, i)->is_removed)
				continue;
			writer->new_index[i] = writer->order->len;
			g_array_append_val(writer->order, i);
		}
}

static void put_unwind_index_first(const Writer *writer)
{
	const ElfFile *file = writer->edit->file;
	const ElfSection *rules = elf_section_named(file, ".eh_frame"),
			 *index = elf_section_named(file, ".eh_frame_hdr");
	guint first = rules ? (guint)(rules - file->sections) : 0,
	      second = index ? (guint)(index - file->sections) : 0;
	if (!first || writer->new_index[second] <= writer->new_index[first])
		return;
	guint place = writer->new_index[first];
	g_array_index(writer->order, guint, writer->new_index[first] = writer->new_index[second]) =
		first;
	g_array_index(writer->order, guint, writer->new_index[second] = place) = second;
}

static guint renumbered(const Writer *writer, guint index)
{
	return index < writer->edit->sections->len ? writer->new_index[index] : index;
}

static void renumber_symbol(Elf64_Sym *symbol, const void *writer)
{
	symbol->st_shndx = (Elf64_Section)renumbered(writer, symbol->st_shndx);
}

static void put_section(Writer *writer, guint index)
{
	const EditedSection *section = elf_edit_section(writer->edit, index);
	const GElf_Shdr *header = &section->header;
	uint64_t size = header->sh_type == SHT_NOBITS ? 0 : header->sh_size;
	uint64_t *offset = &writer->offsets[index];
	bool is_loaded = (header->sh_flags & SHF_ALLOC) &&
			 find_offset(writer->edit, header->sh_addr, size, offset);
	if (!is_loaded) {
		*offset = round_up(writer->end, header->sh_addralign);
		writer->end = *offset + size;
	}
	if (section->contents)
		put(writer, g_bytes_get_data(section->contents, NULL), size, *offset);
	else if (!is_loaded && size)
		put(writer, writer->edit->bytes + header->sh_offset, size, *offset);
}

static void put_headers(Writer *writer)
{
	const ElfEdit *edit = writer->edit;
	g_autofree Elf64_Shdr *table = g_new0(Elf64_Shdr, writer->order->len);
	for (guint i = 1; i < writer->order->len; i++) {
		guint old = g_array_index(writer->order, guint, i);
		table[i] = elf_edit_section(edit, old)->header;
		table[i].sh_offset = writer->offsets[old];
		table[i].sh_link = renumbered(writer, table[i].sh_link);
		if ((table[i].sh_flags & SHF_INFO_LINK) || table[i].sh_type == SHT_RELA)
			table[i].sh_info = renumbered(writer, table[i].sh_info);
	}

	Elf64_Ehdr header = edit->file->header;
	if (edit->has_headers_first)
		header.e_phoff = sizeof header;
	header.e_phnum = (Elf64_Half)edit->segments->len;
	header.e_shoff = round_up(writer->end, MAX(edit->table_alignment, 16));
	header.e_shnum = (Elf64_Half)writer->order->len;
	header.e_shstrndx = (Elf64_Half)renumbered(writer, header.e_shstrndx);
	put(writer, table, writer->order->len * sizeof *table, header.e_shoff);
	put(writer, edit->segments->data, edit->segments->len * sizeof(Elf64_Phdr), header.e_phoff);
	put(writer, &header, sizeof header, 0);
}

static int create(const char *path)
{
	return open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, S_IRUSR | S_IWUSR);
}

static bool finish(const ElfEdit *edit, int fd, GError **error)
{
	struct stat status;
	bool has_mode =
		fstat(edit->file->fd, &status) == 0 && fchmod(fd, status.st_mode & ALLPERMS) == 0;
	if ((close(fd) != 0 || !has_mode) && !*error)
		elf_fail_errno(error);
	return !*error;
}

bool elf_edit_write_patched(const ElfEdit *edit, const char *path, GError **error)
{
	int fd = create(path);
	if (fd < 0)
		return elf_fail_errno(error);
	elf_write_at(fd, edit->bytes, edit->file->size, 0, error);
	return finish(edit, fd, error);
}

bool elf_edit_write(ElfEdit *edit, const char *path, GError **error)
{
	g_assert(edit->has_headers_first || edit->segments->len == edit->file->segment_count);
	int fd = create(path);
	if (fd < 0)
		return elf_fail_errno(error);

	g_autoptr(GArray) order = g_array_new(FALSE, FALSE, sizeof(guint));
	g_autofree guint *new_index = g_new0(guint, edit->sections->len);
	g_autofree uint64_t *offsets = g_new0(uint64_t, edit->sections->len);
	Writer writer = {edit, fd, 0, order, new_index, offsets, error};
	order_sections(&writer);
	if (edit->has_unwind_index_first)
		put_unwind_index_first(&writer);
	elf_edit_symbols(edit, SHT_SYMTAB, renumber_symbol, &writer);
	place_segments(&writer);
	put_loaded_bytes(&writer);
	for (guint i = 1; i < order->len; i++)
		put_section(&writer, g_array_index(order, guint, i));
	put_headers(&writer);
	return finish(edit, fd, error);
}
