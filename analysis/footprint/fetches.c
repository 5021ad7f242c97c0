#include "analysis/footprint/fetches.h"

#include <math.h>

#include "analysis/footprint/replay.h"

#define LARGEST_COUNT 1e16 /* Keeps sums of a damaged profile's counts within 63 bits. */

/* Returns the share that it came to. */
static double run_trace(Branches *branches, double share, FrontEnd *input, Replay *replay)
{
	g_autoptr(Trace) trace = trace_new(branches, share);
	for (Move move; trace_next(trace, &move);) {
		move_run(&move, 0, input);
		replay_follow(replay, &move);
	}
	return trace_share_done(trace);
}

static uint64_t scaled(uint64_t count, double share)
{
	return (uint64_t)round(fmin((double)count / share, LARGEST_COUNT));
}

/* The first miss of a line or a page happens once, however long the run is. */
static Footprint of_whole_run(const Footprint *toured, double share, const Footprint *all)
{
	return (Footprint){all->lines,
			   all->pages,
			   scaled(toured->instructions, share),
			   scaled(toured->taken_branches, share),
			   scaled(toured->line_misses - toured->lines, share) + all->lines,
			   scaled(toured->page_misses - toured->pages, share) + all->pages};
}

Footprints fetches_measure(Branches *branches, const Pairing *pairing, const Proof *proofs)
{
	g_autoptr(FrontEnd) input = front_end_new();
	g_autoptr(FrontEnd) output = front_end_new();
	g_autoptr(Replay) replay = replay_new(pairing, proofs, output);
	double affordable = trace_affordable_share(branches);
	double share = run_trace(branches, affordable, input, replay);
	Footprints toured = {input->counts, output->counts};

	/* A part of the run misses much of the code that ran seldom. */
	if (affordable < 1)
		run_trace(branches, 0, input, replay);
	return (Footprints){of_whole_run(&toured.input, share, &input->counts),
			    of_whole_run(&toured.output, share, &output->counts)};
}
