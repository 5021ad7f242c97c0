#include "analysis/elf/mach_o.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* The names and layouts are those of Apple's loader.h, nlist.h and compact_unwind_encoding.h. */
enum {
	CPU_TYPE_X86_64 = 0x1000007,
	MH_OBJECT = 1,
	LC_SYMTAB = 2,
	LC_SEGMENT_64 = 0x19,
	LC_CODE_SIGNATURE = 0x1d,
	LC_DYLD_CHAINED_FIXUPS = 0x34,
	LC_NUMBER = 0x7fffffff, /* Without LC_REQ_DYLD. */
	VM_PROT_WRITE = 2,
	S_ATTR_SOME_INSTRUCTIONS = 0x400,
	N_EXT = 1,
	N_SECT = 0xe,
	MAX_SECT = 255,
	NAME_SIZE = 16,
	UNWIND_SECOND_LEVEL_REGULAR = 2,
	UNWIND_X86_64_MODE_STACK_IMMD = 0x2000000,
	UNWIND_X86_64_MODE_MASK = 0xf000000,
	FILE_START = 4096, /* Of the Mach-O file's bytes in the ELF file. */
};

typedef struct {
	uint32_t magic, cputype, cpusubtype, filetype, ncmds, sizeofcmds, flags, reserved;
} MachHeader;

typedef struct {
	uint32_t cmd, cmdsize, symoff, nsyms, stroff, strsize;
} SymtabCommand;

typedef struct {
	uint32_t cmd, cmdsize;
	char segname[NAME_SIZE];
	uint64_t vmaddr, vmsize, fileoff, filesize;
	uint32_t maxprot, initprot, nsects, flags;
} SegmentCommand;

typedef struct {
	char sectname[NAME_SIZE], segname[NAME_SIZE];
	uint64_t addr, size;
	uint32_t offset, align, reloff, nreloc, flags, reserved[3];
} MachSection;

typedef struct {
	uint32_t n_strx;
	uint8_t n_type, n_sect;
	uint16_t n_desc;
	uint64_t n_value;
} Nlist;

typedef struct {
	const char *bytes;
	uint64_t size;
	const char *obstacle;
	GArray *sections, *segments, *symbols; /* Of the ELF file. */
	GString *names;
} Reader;

static const char damaged[] = "is damaged or cut off";

static bool refuse(Reader *reader, const char *obstacle)
{
	if (!reader->obstacle)
		reader->obstacle = obstacle;
	return false;
}

static bool holds(Reader *reader, uint64_t offset, uint64_t size)
{
	return (offset <= reader->size && size <= reader->size - offset) || refuse(reader, damaged);
}

/* False from the first obstacle on, which ends every loop. */
static bool read_at(Reader *reader, uint64_t offset, void *to, size_t size)
{
	if (reader->obstacle || !holds(reader, offset, size))
		return false;
	memcpy(to, reader->bytes + offset, size);
	return true;
}

static uint32_t word_at(Reader *reader, uint64_t offset)
{
	uint32_t word = 0;
	read_at(reader, offset, &word, sizeof word);
	return word;
}

/* The plain modes hold wherever a call moves. The others read the code, or DWARF's rules. */
static void check_encodings(Reader *reader, uint64_t offset, uint32_t count, unsigned stride)
{
	for (uint64_t i = 0; i < count && !reader->obstacle; i++)
		if ((word_at(reader, offset + i * stride) & UNWIND_X86_64_MODE_MASK) >
		    UNWIND_X86_64_MODE_STACK_IMMD)
			refuse(reader, "has unwind encodings that depend on its code");
}

static void check_unwind_info(Reader *reader, uint64_t start)
{
	enum { COMMON = 4, INDEX = 20, INDEX_ENTRY = 12 };
	check_encodings(reader, start + word_at(reader, start + COMMON),
			word_at(reader, start + COMMON + 4), 4);
	uint64_t index = start + word_at(reader, start + INDEX);
	for (uint64_t i = 0; i + 1 < word_at(reader, start + INDEX + 4); i++) {
		uint64_t page = start + word_at(reader, index + i * INDEX_ENTRY + 4);
		bool is_regular = word_at(reader, page) == UNWIND_SECOND_LEVEL_REGULAR;
		uint32_t array =
			word_at(reader, page + (is_regular ? 4 : 8)); /* Offset and count. */
		check_encodings(reader, page + (array & 0xffff) + (is_regular ? 4 : 0), array >> 16,
				is_regular ? 8 : 4);
	}
}

static void add_section(Reader *reader, const char *name, Elf64_Shdr header)
{
	header.sh_name = (Elf64_Word)reader->names->len;
	g_string_append_len(reader->names, name, (gssize)strlen(name) + 1);
	g_array_append_val(reader->sections, header);
}

static void read_section(Reader *reader, const MachSection *section, bool is_writable)
{
	g_autofree char *name = g_strndup(section->sectname, NAME_SIZE);
	if (g_str_equal(name, "__eh_frame") || g_str_equal(name, "__gcc_except_tab"))
		refuse(reader, "has exception tables, which BOLT does not update");
	else if (g_str_equal(name, "__setup"))
		refuse(reader, "is linked for instrumentation");
	else if (g_str_equal(name, "__unwind_info"))
		check_unwind_info(reader, section->offset);

	bool is_code = section->flags & S_ATTR_SOME_INSTRUCTIONS;
	uint64_t stored = section->offset ? section->size : 0;
	if (!holds(reader, section->offset, stored) || reader->sections->len > MAX_SECT) {
		refuse(reader, damaged);
		return;
	}
	Elf64_Shdr header = {.sh_type = section->offset ? SHT_PROGBITS : SHT_NOBITS,
			     .sh_flags =
				     SHF_ALLOC | is_code * SHF_EXECINSTR | is_writable * SHF_WRITE,
			     .sh_addr = section->addr,
			     .sh_offset = FILE_START + (uint64_t)section->offset,
			     .sh_size = section->size};
	Elf64_Phdr segment = {.p_type = PT_LOAD,
			      .p_flags = PF_R | is_code * PF_X | is_writable * PF_W,
			      .p_offset = header.sh_offset,
			      .p_vaddr = section->addr,
			      .p_filesz = stored,
			      .p_memsz = section->size};
	add_section(reader, g_str_equal(name, "__text") ? ".text" : name, header);
	g_array_append_val(reader->segments, segment);
}

static void read_segment(Reader *reader, uint64_t at)
{
	SegmentCommand segment = {0};
	MachSection section;
	read_at(reader, at, &segment, sizeof segment);
	for (uint64_t i = 0;
	     i < segment.nsects &&
	     read_at(reader, at + sizeof segment + i * sizeof section, &section, sizeof section);
	     i++)
		read_section(reader, &section, segment.initprot & VM_PROT_WRITE);
}

/* Sections keep their numbers. A symbol has no size, and so reaches to the next. */
static void read_symbols(Reader *reader, const SymtabCommand *table)
{
	Nlist entry;
	for (uint64_t i = 0; i < table->nsyms && read_at(reader, table->symoff + i * sizeof entry,
							 &entry, sizeof entry);
	     i++) {
		if ((entry.n_type & ~N_EXT) != N_SECT || entry.n_sect >= reader->sections->len)
			continue;
		const Elf64_Shdr *home = &g_array_index(reader->sections, Elf64_Shdr, entry.n_sect);
		Elf64_Sym symbol = {entry.n_strx, ELF64_ST_INFO(STB_GLOBAL, STT_FUNC),
				    .st_shndx = entry.n_sect, .st_value = entry.n_value};
		if ((home->sh_flags & SHF_EXECINSTR) &&
		    entry.n_value - home->sh_addr < home->sh_size)
			g_array_append_val(reader->symbols, symbol);
	}
}

static void read_commands(Reader *reader, SymtabCommand *table)
{
	MachHeader header = {0};
	read_at(reader, 0, &header, sizeof header);
	if (header.cputype != CPU_TYPE_X86_64 || header.filetype == MH_OBJECT)
		refuse(reader, "is not linked for x86-64");
	uint64_t at = sizeof header;
	for (uint32_t i = 0; i < header.ncmds && !reader->obstacle; i++) {
		uint32_t command = word_at(reader, at) & LC_NUMBER, size = word_at(reader, at + 4);
		if (!size)
			refuse(reader, damaged);
		else if (command == LC_SEGMENT_64)
			read_segment(reader, at);
		else if (command == LC_SYMTAB)
			read_at(reader, at, table, sizeof *table);
		else if (command == LC_CODE_SIGNATURE)
			refuse(reader, "is signed, and BOLT does not sign it anew");
		else if (command == LC_DYLD_CHAINED_FIXUPS)
			refuse(reader, "has chained fixups, which hide its pointers");
		at += size;
	}
	if (holds(reader, table->stroff, table->strsize))
		read_symbols(reader, table);
}

/* Returns where they start. */
static uint64_t append(GString *file, const void *bytes, size_t size)
{
	while (file->len % sizeof(uint64_t))
		g_string_append_c(file, '\0');
	return g_string_append_len(file, bytes, (gssize)size)->len - size;
}

static GString *spell_as_elf(Reader *reader, const SymtabCommand *table)
{
	static const char room[FILE_START];
	GString *file = g_string_new_len(room, sizeof room);
	append(file, reader->bytes, reader->size);

	GArray *sections = reader->sections, *segments = reader->segments;
	size_t size = reader->symbols->len * sizeof(Elf64_Sym);
	add_section(reader, ".symtab",
		    (Elf64_Shdr){.sh_type = SHT_SYMTAB,
				 .sh_offset = append(file, reader->symbols->data, size),
				 .sh_size = size,
				 .sh_link = sections->len + 1,
				 .sh_info = 1,
				 .sh_entsize = sizeof(Elf64_Sym)});
	add_section(reader, ".strtab",
		    (Elf64_Shdr){.sh_type = SHT_STRTAB,
				 .sh_offset = FILE_START + (uint64_t)table->stroff,
				 .sh_size = table->strsize});
	add_section(
		reader, "",
		(Elf64_Shdr){.sh_type = SHT_STRTAB,
			     .sh_offset = append(file, reader->names->str, reader->names->len + 1),
			     .sh_size = reader->names->len + 1});

	Elf64_Ehdr header = {
		{ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT},
		ET_EXEC, /* Its pointers are plain words, which no relocation marks. */
		EM_X86_64,
		EV_CURRENT,
		.e_ehsize = sizeof header,
		.e_phentsize = sizeof(Elf64_Phdr),
		.e_phnum = (Elf64_Half)segments->len,
		.e_shentsize = sizeof(Elf64_Shdr),
		.e_shnum = (Elf64_Half)sections->len,
		.e_shstrndx = (Elf64_Half)(sections->len - 1)};
	header.e_phoff = append(file, segments->data, segments->len * sizeof(Elf64_Phdr));
	header.e_shoff = append(file, sections->data, sections->len * sizeof(Elf64_Shdr));
	memcpy(file->str, &header, sizeof header);
	return file;
}

ElfFile *mach_o_open(const char *path, GError **error)
{
	g_autoptr(GMappedFile) mapped = g_mapped_file_new(path, FALSE, error);
	if (!mapped)
		return NULL;
	g_autoptr(GArray) sections = g_array_new(FALSE, TRUE, sizeof(Elf64_Shdr));
	g_autoptr(GArray) segments = g_array_new(FALSE, TRUE, sizeof(Elf64_Phdr));
	g_autoptr(GArray) symbols = g_array_new(FALSE, TRUE, sizeof(Elf64_Sym));
	g_autoptr(GString) names = g_string_new_len("", 1);
	Reader reader = {g_mapped_file_get_contents(mapped),
			 g_mapped_file_get_length(mapped),
			 NULL,
			 g_array_set_size(sections, 1),
			 segments,
			 g_array_set_size(symbols, 1),
			 names};
	SymtabCommand table = {0};
	read_commands(&reader, &table);
	if (reader.obstacle) {
		g_set_error(error, ANALYSIS_ERROR, 0, "the Mach-O file %s", reader.obstacle);
		return NULL;
	}

	g_autoptr(GString) contents = spell_as_elf(&reader, &table);
	int fd = memfd_create("mach-o", MFD_CLOEXEC);
	if (fd < 0) {
		elf_fail_errno(error);
		return NULL;
	}
	if (!elf_write_at(fd, contents->str, contents->len, 0, error)) {
		close(fd);
		return NULL;
	}
	ElfFile *file = elf_file_take(fd, contents->len, error);
	if (file)
		file->is_mach_o = true;
	return file;
}

bool mach_o_differs_outside_code(const ElfFile *input, const ElfFile *output)
{
	const ElfSection *code = elf_section_named(input, ".text");
	uint64_t start = code ? code->header.sh_offset : 0;
	uint64_t end =
		code && code->header.sh_type == SHT_PROGBITS ? start + code->header.sh_size : start;
	const uint8_t *before = elf_bytes(input, 0, input->size);
	const uint8_t *after = elf_bytes(output, 0, output->size);
	return input->size != output->size || memcmp(before, after, start) != 0 ||
	       memcmp(before + end, after + end, input->size - end) != 0;
}
