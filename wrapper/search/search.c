#include "search/search.h"

/* The shortest failing prefix has a length above `passing` and at most `failing`. */
typedef struct {
	gint64 passing, failing;
} Interval;

Items *items_new(void)
{
	return g_array_new(FALSE, FALSE, sizeof(guint));
}

Items *items_range(guint count)
{
	Items *items = items_new();
	for (guint i = 0; i < count; i++)
		items_add(items, i);
	return items;
}

void items_add(Items *items, guint item)
{
	g_array_append_val(items, item);
}

bool items_contain(const Items *items, guint item)
{
	for (guint i = 0; i < items->len; i++)
		if (items_at(items, i) == item)
			return true;
	return false;
}

static Items *with_prefix(const Items *base, const Items *items, gint64 length)
{
	Items *joined = items_new();
	if (base)
		g_array_append_vals(joined, base->data, base->len);
	return g_array_append_vals(joined, items->data, (guint)length);
}

static GPtrArray *batch_new(void)
{
	return g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
}

static bool first_fails(Oracle *oracle, const GPtrArray *batch)
{
	Verdict verdict =
		oracle->stopped ? VERDICT_UNJUDGED : oracle->judge(oracle->context, batch);
	oracle->stopped = verdict == VERDICT_UNJUDGED;
	return verdict == VERDICT_SAME;
}

static bool prefix_fails(Oracle *oracle, const Items *base, const Items *items, gint64 length)
{
	g_autoptr(GPtrArray) batch = batch_new();
	g_ptr_array_add(batch, with_prefix(base, items, length));
	return first_fails(oracle, batch);
}

bool search_fails(Oracle *oracle, const Items *items)
{
	return prefix_fails(oracle, NULL, items, items->len);
}

static bool is_settled(Interval interval)
{
	return interval.failing - interval.passing <= 1;
}

/* A guessed item is checked from both sides; otherwise the interval is halved. */
static gint64 next_cut(const Oracle *oracle, const Items *items, Interval interval)
{
	for (gint64 end = interval.failing; oracle->guess && end > MAX(interval.passing, 0); end--)
		if (items_contain(oracle->guess, items_at(items, (guint)end - 1)))
			return end == interval.failing ? end - 1 : end;
	return interval.passing + (interval.failing - interval.passing + 1) / 2;
}

/* The next cut, then the cuts that follow from either verdict, breadth first. */
static GPtrArray *propose(const Oracle *oracle, const Items *base, const Items *items,
			  Interval interval)
{
	GPtrArray *batch = batch_new();
	g_autoptr(GArray) queue = g_array_new(FALSE, FALSE, sizeof(Interval));
	g_array_append_val(queue, interval);
	for (guint i = 0; i < queue->len && batch->len < MAX(oracle->width, 1); i++) {
		Interval step = g_array_index(queue, Interval, i);
		if (is_settled(step))
			continue;
		gint64 cut = next_cut(oracle, items, step);
		g_ptr_array_add(batch, with_prefix(base, items, cut));
		/* The shorter prefix first: it costs less when the guess is wrong. */
		Interval outcomes[] = {{step.passing, cut}, {cut, step.failing}};
		g_array_append_vals(queue, outcomes, G_N_ELEMENTS(outcomes));
	}
	return batch;
}

static guint bisect(Oracle *oracle, const Items *base, const Items *items, Interval interval)
{
	while (!is_settled(interval) && !oracle->stopped) {
		gint64 cut = next_cut(oracle, items, interval);
		g_autoptr(GPtrArray) batch = propose(oracle, base, items, interval);
		if (first_fails(oracle, batch))
			interval.failing = cut;
		else
			interval.passing = cut;
	}
	return (guint)interval.failing;
}

Items *search_prefix(Oracle *oracle, const Items *failing)
{
	return with_prefix(NULL, failing,
			   bisect(oracle, NULL, failing, (Interval){-1, failing->len}));
}

/* Bisection assumes that adding an item never cures; this pass does not. */
static void drop_unneeded(Oracle *oracle, Items *cause)
{
	for (guint next = 0; next < cause->len && !oracle->stopped;) {
		g_autoptr(GPtrArray) batch = batch_new();
		for (guint i = next; i < cause->len && batch->len < MAX(oracle->width, 1); i++)
			g_ptr_array_add(batch, g_array_remove_index(
						       with_prefix(NULL, cause, cause->len), i));
		if (first_fails(oracle, batch)) {
			g_array_remove_index(cause, next);
			next = 0;
		} else {
			next++;
		}
	}
}

Items *search_minimize(Oracle *oracle, const Items *failing)
{
	Items *cause = items_new();
	/* Always, the cause so far fails together with the first `length` items. */
	guint length = bisect(oracle, cause, failing, (Interval){-1, failing->len});
	while (length && !oracle->stopped) {
		g_array_prepend_val(cause, g_array_index(failing, guint, length - 1));
		length--;
		if (length && search_fails(oracle, cause))
			length = 0;
		length = bisect(oracle, cause, failing, (Interval){0, length});
	}
	g_array_prepend_vals(cause, failing->data, length);
	drop_unneeded(oracle, cause);
	return cause;
}

static Items *without_slice(const Items *items, guint end, guint size)
{
	guint start = end - MIN(end, size);
	return g_array_remove_range(with_prefix(NULL, items, items->len), start, end - start);
}

static void drop_slices(Oracle *oracle, Items *kept, guint size)
{
	for (guint end = kept->len; end && !oracle->stopped; end -= MIN(end, size)) {
		g_autoptr(GPtrArray) batch = batch_new();
		for (guint next = end; next && batch->len < MAX(oracle->width, 1);
		     next -= MIN(next, size))
			g_ptr_array_add(batch, without_slice(kept, next, size));
		if (first_fails(oracle, batch))
			g_array_remove_range(kept, end - MIN(end, size), MIN(end, size));
	}
}

Items *search_reduce(Oracle *oracle, const Items *failing)
{
	/* With each round that an item survives, its chance of being needed grows by 1 / (1 - 1/e).
	 */
	const double shrinkage = 0.632;
	Items *kept = with_prefix(NULL, failing, failing->len);
	for (guint size = kept->len; size;
	     size = MIN((guint)(size * shrinkage), (kept->len + 1) / 2))
		drop_slices(oracle, kept, size);
	return kept;
}

void sieve_init(Sieve *sieve)
{
	*sieve = (Sieve){items_new(), items_new(), 0};
}

void sieve_clear(Sieve *sieve)
{
	g_array_unref(sieve->kept);
	g_array_unref(sieve->rest);
}

static void keep(Sieve *sieve, guint count)
{
	g_array_append_vals(sieve->kept, sieve->rest->data, count);
	g_array_remove_range(sieve->rest, 0, count);
}

static Items *with_slice(const Sieve *sieve, guint slice, guint parts)
{
	Items *items = g_array_copy(sieve->kept);
	for (guint i = slice; i < sieve->rest->len; i += parts)
		items_add(items, items_at(sieve->rest, i));
	return items;
}

bool sieve_is_crowded(const Sieve *sieve, Oracle *oracle, guint parts)
{
	if (sieve->rest->len < 2 * parts)
		return false;
	/* The last slice first: it lacks the likeliest items. */
	for (guint left = parts; left > 0; left--) {
		g_autoptr(GPtrArray) batch = batch_new();
		for (guint i = left; i > 0 && batch->len < MAX(oracle->width, 1); i--)
			g_ptr_array_add(batch, with_slice(sieve, i - 1, parts));
		if (!first_fails(oracle, batch))
			return false;
	}
	return true;
}

bool sieve_next(Sieve *sieve, Oracle *oracle, guint *culprit)
{
	/* Where culprits came close together, the next is sought nearby first. */
	guint reach = sieve->stride;
	if (!reach || reach * 8 > sieve->rest->len)
		reach = sieve->rest->len;
	while (reach && !prefix_fails(oracle, sieve->kept, sieve->rest, reach)) {
		if (oracle->stopped)
			return false;
		keep(sieve, reach);
		reach = sieve->rest->len;
	}
	if (!reach)
		return false;
	guint length = bisect(oracle, sieve->kept, sieve->rest, (Interval){0, reach});
	if (oracle->stopped)
		return false;
	keep(sieve, length - 1);
	*culprit = items_at(sieve->rest, 0);
	g_array_remove_index(sieve->rest, 0);
	sieve->stride = 2 * length;
	return true;
}
