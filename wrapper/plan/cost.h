/* What a plan gives up against the user's command, and which of two gives up less. */
#pragma once

#include "plan/footprint.h"
#include "plan/plan.h"
#include "plan/settings.h"

#define GAIN_UNKNOWN INT64_MIN

/* Stands for the number of functions in `demands_lost`, where it is all or is not known. */
#define ALL_FUNCTIONS G_MAXUINT32

/* Compared field by field, so the order is total. */
typedef struct {
	unsigned needs_allow;  /* ALLOW_ bits. */
	uint64_t demands_lost; /* Once for each function that goes without one. */
	unsigned layout_lost; /* What -dyno-stats cannot see, in nominal thousandths of the gain. */
	int64_t gain;	      /* The fall in executed instructions and taken branches. */
	bool skips_most;      /* Of the samples, which takes them out of the layout too. */
	unsigned flag_changes;
	unsigned skipped;
} Cost;

/* Negative when `a` loses less. */
int cost_compare(const Cost *a, const Cost *b);

struct Loss {
	Cost cost;
	unsigned beyond_code;  /* The part of `layout_lost` that no footprint shows either. */
	Strings *unmeasured;   /* The optimizations behind `layout_lost`. */
	Strings *input_losses; /* What mends leave out. */
	Strings *demands;      /* What is behind `demands_lost`. */
	bool changes_counts;   /* Its gain may differ from that of the user's command. */

	double skipped_samples;
	unsigned skipped_profiled;
	double skipped_share; /* Of the samples; NAN without skips or a profile. */
	bool skips_everything;
};

/* `facts` may be NULL. */
Loss loss_of(const Changes *changes, const Facts *facts, int64_t gain);
/* Of shipping the input as it is. */
Loss loss_of_copy(const Facts *facts);
void loss_clear(Loss *loss);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Loss, loss_clear)

/* For the kinds of change. `where` follows the flag in the report. */
void loss_add_demand(Loss *loss, const Argument *demand, uint64_t functions, const char *where);
/* Loses each demand that holds only where BOLT rewrites. `facts` may be NULL. */
void loss_leave_functions(Loss *loss, const Facts *facts, uint64_t functions, const char *where);

Cost cost_of(const Changes *changes, const Facts *facts, int64_t gain);
/* The footprints take the place of `gain` and of the nominal layout, where they can rank. */
Cost cost_measured(const Changes *changes, const Facts *facts, int64_t gain,
		   const Footprints *footprints);

/* From 0 to 1; NAN when one of the two was not counted. */
double gain_share(int64_t gain, int64_t full_gain);

/* What the user's own command gains. Each may be GAIN_UNKNOWN. */
typedef struct {
	int64_t counted; /* As Cost's `gain`. */
	int64_t work;	 /* By the footprints of an output that it wrote. */
} FullGain;

/* The fall in work, or GAIN_UNKNOWN where the footprints, which may be NULL, cannot rank. */
int64_t work_saved(const Footprints *footprints);

/* The headline: the share of the gain that sees layout too. From 0 to 1, or NAN. See docs/cost.md.
 */
double work_share(const Loss *loss, const Footprints *footprints, FullGain full);
