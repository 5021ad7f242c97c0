/* Prints the footprint of an output, also of one with defects, which no report would show. */
#include <inttypes.h>
#include <stdio.h>

#include "analysis/verify/comparison.h"
#include "plan/footprint.h"

int main(int argc, char **argv)
{
	if (argc != 4) {
		fputs("usage: footprint INPUT OUTPUT PROFILE\n", stderr);
		return 2;
	}
	g_autoptr(GError) error = NULL;
	VerifyRequest request = {argv[1], argv[2], .weighing_profile = argv[3],
				 .stands_alone = true};
	g_autoptr(Verification) verification = comparison_run(&request, &error);
	if (!verification || !verification->footprints.input.lines) {
		fprintf(stderr, "%s\n", error ? error->message : "nothing was measured");
		return 1;
	}
	const Footprint *output = &verification->footprints.output;
	printf("%" PRId64 " %" PRIu64 " %" PRIu64 "\n", footprint_work(output),
	       output->instructions, output->line_misses);
	return 0;
}
