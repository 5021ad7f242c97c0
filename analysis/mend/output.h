/* Edits of an output, which need no further run of BOLT. A new one is a file and a row in output.c.
 */
#pragma once

#include "analysis/debug/split_writer.h"
#include "analysis/elf/edit.h"
#include "analysis/verify/defect.h"
#include "support/text.h"

typedef struct {
	const char *input, *output;
	unsigned threads;
	unsigned bolt_major;		  /* 0 when it is not known. */
	const Verification *verification; /* Of the output. */
	const char *saved_map;		  /* As in the VerifyRequest. */
	SplitPlace split_place;
} MendRequest;

/* What the mends of one edit share. */
typedef struct {
	const MendRequest *request;
	const ElfFile *input, *output;
	ElfEdit *edit;
	bool wants_headers_first;
	gpointer prepared; /* By the mend that is being applied. */
} Mender;

typedef struct {
	const char *id;	     /* Stable: reports store it. */
	const char *subject; /* "unwind rules" */
	Parts writes;
	/* Returns what it did, or NULL if nothing. The checks that follow judge it. */
	char *(*apply)(Mender *mender);
	/* Given the MendRequest, it runs beside the earlier mends. May be NULL. */
	GThreadFunc prepare;
	bool goes_alone; /* It changes what instructions do, and other mends read those. */
} OutputMend;

extern const OutputMend debug_info_mend, unwind_mend, end_symbol_mend, plt_order_mend,
	program_headers_mend, words_mend, link_registers_mend, section_order_mend;

/* Not for a defect: what -remove-symtab asks for, once the symbols have served the proof. */
extern const OutputMend symbol_removal;

/* Each is NULL when there is none. */
const OutputMend *output_mend_named(const char *id);
const OutputMend *output_mend_for(DefectKind kind);
const OutputMend *output_mend_of(const Defect *defect);

/*
 * In a child. Writes the output, with the mends that `ids` names, to another path. `applied`
 * receives the id and `deeds` the words of each that did something; without any, nothing is
 * written. Fails only when the system does.
 */
bool output_mends_apply(const Strings *ids, const MendRequest *request, const char *path,
			Strings *applied, Strings *deeds, GError **error);
