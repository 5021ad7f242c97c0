/* What the parts of check_pointers() share. */
#pragma once

#include "analysis/code/moves.h"
#include "analysis/code/references.h"
#include "analysis/code/slots.h"
#include "analysis/verify/check.h"

/* What lies at the old address of a function that moved. */
typedef enum {
	OLD_INTACT,
	OLD_FORWARDS, /* Its entry jumps to the new self. */
	OLD_LOST,
} OldCode;

typedef struct {
	uint8_t old_code;   /* OldCode */
	bool is_entered;    /* Its old copy can run. */
	bool stays_entered; /* Also when the pointers in data are corrected. */
	bool is_resolver;   /* Of an indirect function: the addresses that it takes are only called.
			     */
	bool has_new_address; /* The program can get hold of the new one. */
	bool has_new_labels;  /* A pointer into it has been updated. */
	bool has_moved_types; /* The loader's relocations belong to its new exception table. */
	DefectKind last_kind; /* Of its defects. One of a kind is enough to name it. */
} FunctionNotes;

/* One place that holds an address, on both sides. */
typedef struct {
	uint64_t places[SIDE_COUNT], targets[SIDE_COUNT];
	Use use;
	const char *holder; /* In words, if it is neither an instruction nor a word of data. */
} Pointer;

typedef struct {
	Comparison *comparison;
	const Pairing *pairing;
	const Image *input, *output;
	Moves *moves;
	GArray *slots; /* The input's. */
	GArray *kernel_tables;
	GArray *objects;      /* The input's DataObjects, once a defect has needed them. */
	FunctionNotes *notes; /* By the function's index. */
	GArray *stale;	      /* Pointer: old addresses of code that still runs there. */
	GArray *labels;	      /* OutsideLabel: those that BOLT has updated in code that stayed. */
	GPtrArray *entered;   /* FunctionPair: old copies that can run. */
	bool has_lost_code;
	bool has_tried_relocations, has_corrected_relocations;
	unsigned counts[LEVEL_ERROR + 1]; /* Of defects, by level. */
} PointerCheck;

static inline FunctionNotes *pointers_notes(const PointerCheck *check, const FunctionPair *function)
{
	return &check->notes[function - pairing_function(check->pairing, 0)];
}

/* Counts a defect. False if it is not to be named, for it repeats one or there are too many. */
bool pointers_admit(PointerCheck *check, const FunctionPair *function, DefectKind kind,
		    Level level);

/* "table+0x8", ".data+0x8" or "function+0x8", for an address of the input. */
char *pointers_describe(PointerCheck *check, uint64_t address);

/* Reports it if it is wrong, or stale to the program's harm. */
void pointers_judge(PointerCheck *check, const Pointer *pointer);
/* "... held the address of F, and <complaint>" */
void pointers_report(PointerCheck *check, const Pointer *pointer, DefectKind kind, Level level,
		     const char *complaint);

/* Corrects the loader's relocations, once. False when it is not known what they should be. */
bool pointers_correct_relocations(PointerCheck *check);

/* The parts, in the order in which they run. */
void pointers_follow_type_tables(PointerCheck *check);
void pointers_check_tables(PointerCheck *check);
void pointers_check_kernel_tables(PointerCheck *check);
void pointers_check_old_copies(PointerCheck *check);
void pointers_check_dynamic(PointerCheck *check);
void pointers_check_data(PointerCheck *check);
void pointers_check_return_addresses(PointerCheck *check);
void pointers_check_unmoved_code(PointerCheck *check);
void pointers_check_placement(PointerCheck *check);
void pointers_check_type_tables(PointerCheck *check);

/* What the output has in a slot's place, or 0. */
uint64_t pointers_new_target(const PointerCheck *check, const PointerSlot *slot);

/* Whether pointers_check_tables() answers for the section's stale addresses. */
bool pointers_is_foreign_table(const Region *region);

/* Whether it holds what a compiler puts there, and no table of some runtime's. */
bool pointers_is_ordinary_data(const Region *region);

typedef struct {
	uint64_t address, size;
	const char *name;
} KernelTable;

/* Those that BOLT rewrites, by address. None unless the image is a kernel. */
GArray *kernel_tables_read(const Image *image);

/* Whether an old copy differs only in addresses, which are not judged. */
bool pointers_differ_in_addresses(PointerCheck *check, Span code);

/* The offset of the first byte that differs, from `at` on; else `size`. */
uint64_t first_difference(const uint8_t *before, const uint8_t *after, uint64_t at, uint64_t size);

/* Whether an address outside the function `anchor`, as f - 1 is, has moved with that function. */
bool pointers_keeps_distance(const PointerCheck *check, uint64_t anchor, uint64_t before,
			     uint64_t after);
