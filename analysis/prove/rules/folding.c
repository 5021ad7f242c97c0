#include "analysis/prove/rules/folding.h"

bool folding_gives_twin(const Walk *walk, uint64_t input, uint64_t output)
{
	const GArray *folds = walk->pairing->folds;
	guint count = spans_starting_until(folds, input);
	const Entry *fold = count ? &g_array_index(folds, Entry, count - 1) : NULL;
	return fold && fold->addresses[SIDE_INPUT] == input &&
	       fold->addresses[SIDE_OUTPUT] == output;
}
