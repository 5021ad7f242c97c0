/* What the headers of an ELF file say. */
#pragma once

#include "analysis/elf/file.h"

typedef struct {
	unsigned machine; /* EM_* */
	const char *machine_name;
	const char *type; /* executable, pie, shared-library, relocatable or other */
	bool relocations; /* Linked with --emit-relocs. */
	bool crel;	  /* They are in the compact form. */
	bool relr;
	bool symbols;
	bool processed_by_bolt;
	uint64_t loaded_size; /* In the file: about what strip leaves. */
	bool gnu_stack;
	bool dynamic;
	bool flag_word;	   /* DT_FLAGS or DT_FLAGS_1 */
	bool unsorted_plt; /* Bound lazily, by relocations that are not sorted by place. */
	bool finalizer;	   /* DT_FINI or DT_FINI_ARRAY */
	bool debug_info;
	bool go_runtime;
	bool signs_returns;	 /* AArch64 pointer authentication. */
	const char *compression; /* zlib, zstd or NULL */
	/* Lists of strings. */
	GPtrArray *compressed_sections;
	GPtrArray *dwarf5_sections;
	GPtrArray *compilers;
	/* RISC-V: the address of each AUIPC for the GOT whose load is not the next instruction. */
	GArray *parted_got_loads;
	GArray *relaxed_loads; /* RelaxedLoad */
} ElfFacts;

ElfFacts *elf_facts_read(const ElfFile *file);
void elf_facts_free(ElfFacts *facts);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ElfFacts, elf_facts_free)

/* Reads only the section headers, so any thread may ask. */
bool elf_has_go_runtime(const ElfFile *file);

/* The entries (GElf_Dyn) of the dynamic section. */
GArray *elf_dynamic_entries(const ElfFile *file);
