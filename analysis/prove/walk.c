#include "analysis/prove/walk.h"

bool walk_refute(Walk *walk, Topic topic, Match place, const char *format, ...)
{
	/* Such a distance may fit the new layout, but is not followed through memory. */
	if (walk->measures_distances && walk->jumps.rigid)
		return walk_give_up(
			walk,
			"it jumps by distances that it measures as it runs, and its code differs");
	if (walk->is_stopped || walk->doubt)
		return walk_give_up(walk, walk->doubt);
	va_list values;
	va_start(values, format);
	walk->proof.reason = g_strdup_vprintf(format, values);
	va_end(values);
	walk->proof.state = PROOF_REFUTED;
	walk->proof.topic = topic;
	walk->proof.place = place;
	walk->is_stopped = true;
	return false;
}

bool walk_give_up(Walk *walk, const char *reason)
{
	if (!walk->is_stopped)
		walk->proof.reason = g_strdup(reason);
	walk->is_stopped = true;
	return false;
}

void walk_withdraw_objection(Walk *walk)
{
	g_clear_pointer(&walk->proof.reason, g_free);
	walk->proof.state = PROOF_UNPROVED;
	walk->is_stopped = false;
}

void walk_let_escape(Walk *walk, Side side, Value value)
{
	if (value_is_sided(value) && side == SIDE_OUTPUT)
		walk_label(walk, value.offset)->has_escaped = true;
	if (!value_is_in_stack(value))
		return;

	GArray *escapes = walk->frame.escapes;
	walk->frame.has_escaped = true;
	if (walk->method.frame == FRAME_PRIVATE)
		walk_give_up(walk, "pointers lead into its frame");
	else if (!escapes->len ||
		 g_array_index(escapes, uint64_t, escapes->len - 1) != value.offset)
		g_array_append_val(escapes, value.offset);
}

const FrameRow *walk_row_at(Walk *walk, Side side, uint64_t address)
{
	RowReader *reader = &walk->sides[side].rules;
	uint64_t before = reader->rows_read;
	const FrameRow *row = row_reader_at(reader, exception_tables_frames(walk->exceptions[side]),
					    walk->machine, address);
	walk->work_left -= (int64_t)(reader->rows_read - before);
	return row;
}
