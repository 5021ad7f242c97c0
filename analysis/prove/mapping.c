#include "analysis/prove/mapping.h"

#include <stdio.h>

#include "analysis/prove/proof.h"
#include "support/memory.h"
#include "support/threads.h"

static bool stands_for_itself(const Pairing *pairing, const FunctionPair *function)
{
	const Entry *entry = function && function->is_rewritten
				     ? pairing_entry(pairing, SIDE_OUTPUT,
						     function->routines[SIDE_OUTPUT]->address)
				     : NULL;
	return entry && entry->addresses[SIDE_INPUT] == function->routines[SIDE_INPUT]->address;
}

/* A walk also enters fragments, which may have stayed or been folded, and old copies. */
GArray *mapping_gather(const Pairing *pairing, const Proof *proofs)
{
	uint64_t count = 0;
	for (guint i = 0; i < pairing->functions->len; i++)
		count += proofs[i].pieces ? proofs[i].pieces->len : 0;
	GArray *pieces = array_with_room(sizeof(Piece), count);
	for (guint i = 0; i < pairing->functions->len; i++) {
		const Routine *own = pairing_function(pairing, i)->routines[SIDE_INPUT];
		const GArray *found = stands_for_itself(pairing, pairing_function(pairing, i))
					      ? proofs[i].pieces
					      : NULL;
		for (guint j = 0; found && j < found->len; j++) {
			const Piece *piece = &g_array_index(found, Piece, j);
			if (!piece->origin || piece->origin - own->address < own->size ||
			    (!own->is_fragment &&
			     stands_for_itself(pairing, pairing_function_at(pairing, SIDE_INPUT,
									    piece->origin))))
				g_array_append_vals(pieces, piece, 1);
		}
	}
	return pieces;
}

typedef struct {
	const Pairing *pairing;
	const ProofBasis *basis;
	Proof *proofs;
	gint next;
} Queue;

static gpointer work(gpointer data)
{
	Queue *queue = data;
	g_autoptr(CodeReader) before = code_reader_of_side(queue->pairing, SIDE_INPUT);
	g_autoptr(CodeReader) after = code_reader_of_side(queue->pairing, SIDE_OUTPUT);
	g_autoptr(Prover) prover = prover_new(queue->basis, (CodeReader *[]){before, after}, true);
	for (guint index;
	     (index = (guint)g_atomic_int_add(&queue->next, 1)) < queue->pairing->functions->len;) {
		if (stands_for_itself(queue->pairing, pairing_function(queue->pairing, index)))
			queue->proofs[index] =
				prover_prove(prover, pairing_function(queue->pairing, index));
		code_reader_forget(before);
		code_reader_forget(after);
	}
	return NULL;
}

static GArray *prove_all(const Pairing *pairing, unsigned threads)
{
	g_autoptr(ExceptionTables) before = exception_tables_read(pairing->images[SIDE_INPUT]);
	g_autoptr(ExceptionTables) after = exception_tables_read(pairing->images[SIDE_OUTPUT]);
	g_autoptr(ProofBasis) basis =
		proof_basis_new(pairing, (const ExceptionTables *[]){before, after});
	g_autofree Proof *proofs = g_new0(Proof, pairing->functions->len + 1);
	threads_run(threads, work, &(Queue){pairing, basis, proofs, 0});
	GArray *pieces = mapping_gather(pairing, proofs);
	for (guint i = 0; i < pairing->functions->len; i++)
		proof_clear(&proofs[i]);
	return pieces;
}

GArray *mapping_find(const Pairing *pairing, const char *path, unsigned threads)
{
	g_autoptr(GMappedFile) saved = path ? g_mapped_file_new(path, FALSE, NULL) : NULL;
	if (!saved)
		return prove_all(pairing, threads);
	return g_array_append_vals(g_array_new(FALSE, FALSE, sizeof(Piece)),
				   g_mapped_file_get_contents(saved),
				   (guint)(g_mapped_file_get_length(saved) / sizeof(Piece)));
}

void mapping_save(const GArray *pieces, const char *path)
{
	/* It only saves time, so one that cannot be written is done without. */
	remove(path);
	g_file_set_contents_full(path, pieces->data, (gssize)(pieces->len * sizeof(Piece)),
				 G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_ONLY_EXISTING,
				 0600, NULL);
}
