#include "process/unwind.h"

#include <libunwind-ptrace.h>
#include <string.h>

#include "analysis/elf/file.h"
#include "support/files.h"

/* libunwind exports this function and does not declare it. */
#define search_unwind_table UNW_OBJ(dwarf_search_unwind_table)
extern int search_unwind_table(unw_addr_space_t space, unw_word_t address, unw_dyn_info_t *table,
			       unw_proc_info_t *info, int need_unwind_info, void *context);

typedef struct {
	char *path;
	uint64_t start, end;
	uint64_t bias;	/* Added to the file's addresses. */
	uint64_t table; /* The address of .eh_frame_hdr, or 0. */
	uint32_t table_length;
} Module;

/* libunwind's callbacks have no room for a context of ours. */
static GArray *modules;

static void read_module(Module *module)
{
	/* Version 1, then a 32-bit count and 32-bit entries relative to the header. */
	static const uint8_t usual_encoding[] = {0x01, 0x1b, 0x03, 0x3b};
	g_autoptr(ElfFile) file = elf_file_open(module->path, NULL);
	const GElf_Phdr *first = file ? elf_segment_of_type(file, PT_LOAD) : NULL;
	if (!first)
		return;
	module->bias = module->start - (first->p_vaddr - first->p_offset);
	const GElf_Phdr *frames = elf_segment_of_type(file, PT_GNU_EH_FRAME);
	const uint8_t *header = frames ? elf_bytes(file, frames->p_offset, 12) : NULL;
	if (!header || memcmp(header, usual_encoding, sizeof usual_encoding) != 0)
		return;
	module->table = module->bias + frames->p_vaddr;
	memcpy(&module->table_length, header + 8, sizeof module->table_length);
}

static void clear_module(gpointer module)
{
	g_free(((Module *)module)->path);
}

static GArray *read_modules(pid_t thread)
{
	GArray *found = g_array_new(FALSE, FALSE, sizeof(Module));
	g_array_set_clear_func(found, clear_module);
	g_autofree char *folder = g_strdup_printf("/proc/%d", thread);
	g_autofree char *maps = file_text(folder, "maps");
	g_auto(GStrv) lines = g_strsplit(maps, "\n", -1);
	for (char **line = lines; *line; line++) {
		const char *path = strchr(*line, '/');
		if (!path)
			continue;
		char *dash = NULL;
		uint64_t start = g_ascii_strtoull(*line, &dash, 16);
		uint64_t end = g_ascii_strtoull(dash + 1, NULL, 16);
		Module *last = found->len ? &g_array_index(found, Module, found->len - 1) : NULL;
		if (last && g_str_equal(last->path, path)) {
			last->end = end;
			continue;
		}
		Module module = {.path = g_strdup(path), .start = start, .end = end, .bias = start};
		read_module(&module);
		g_array_append_val(found, module);
	}
	return found;
}

static const Module *module_at(uint64_t address)
{
	for (guint i = 0; i < modules->len; i++) {
		const Module *module = &g_array_index(modules, Module, i);
		if (address >= module->start && address < module->end)
			return module;
	}
	return NULL;
}

/* libunwind 1.6 finds no table in a program with lld's layout, such as BOLT 22. */
static int find_procedure(unw_addr_space_t space, unw_word_t address, unw_proc_info_t *info,
			  int need_unwind_info, void *context)
{
	const Module *module = module_at(address);
	if (!module || !module->table)
		return _UPT_find_proc_info(space, address, info, need_unwind_info, context);
	unw_dyn_info_t table = {
		.start_ip = module->start,
		.end_ip = module->end,
		.format = UNW_INFO_FORMAT_REMOTE_TABLE,
		.u.rti = {.segbase = module->table,
			  .table_data = module->table + 12,
			  .table_len = (unw_word_t)module->table_length * 8 / sizeof(unw_word_t)},
	};
	return search_unwind_table(space, address, &table, info, need_unwind_info, context);
}

static void walk(unw_cursor_t *cursor, Stack *stack)
{
	do {
		unw_word_t address = 0;
		if (unw_get_reg(cursor, UNW_REG_IP, &address))
			return;
		Frame *frame = &stack->frames[stack->depth++];
		const Module *module = module_at(address);
		*frame = (Frame){.address = address};
		if (module) {
			g_strlcpy(frame->module, strrchr(module->path, '/') + 1,
				  sizeof frame->module);
			frame->offset = address - module->bias;
		}
	} while (stack->depth < STACK_DEPTH && unw_step(cursor) > 0);
}

void unwind_thread(pid_t thread, Stack *stack)
{
	unw_cursor_t cursor;
	unw_accessors_t accessors = _UPT_accessors;
	accessors.find_proc_info = find_procedure;
	unw_addr_space_t space = unw_create_addr_space(&accessors, 0);
	void *context = _UPT_create(thread);

	stack->depth = 0;
	modules = read_modules(thread);
	if (space && context && unw_init_remote(&cursor, space, context) == 0)
		walk(&cursor, stack);
	g_clear_pointer(&modules, g_array_unref);
	if (context)
		_UPT_destroy(context);
	if (space)
		unw_destroy_addr_space(space);
}
