#include "process/call.h"

#include <string.h>
#include <unistd.h>

#include "support/error.h"
#include "support/files.h"
#include "support/reading.h"
#include "support/shortage.h"
#include "support/text.h"

enum { MOST_ATTEMPTS = 3 };

/* The child writes frames: this header, then `size` bytes. */
typedef struct {
	uint64_t is_answer, size;
} Header;

struct Call {
	Supervisor *supervisor;
	CallSpec spec;
	void (*on_end)(void *context);
	void *context;

	Child *child;
	GString *received;
	unsigned attempts;
	bool cancelled;
	CallResult result;
};

static void write_frame(bool is_answer, const void *bytes, size_t size)
{
	Header header = {is_answer, size};
	if (write_all(STDOUT_FILENO, &header, sizeof header))
		write_all(STDOUT_FILENO, bytes, size);
}

void call_note(const char *note)
{
	write_frame(false, note, strlen(note));
}

static void answer(void *data)
{
	const CallSpec *spec = data;
	reading_take_refusal();
	g_autoptr(GVariant) value = g_variant_ref_sink(spec->function(spec->data));
	if (reading_take_refusal())
		_exit(STATUS_CANNOT_WORK);
	write_frame(true, g_variant_get_data(value), g_variant_get_size(value));
}

static void receive(void *context, Stream stream, const char *bytes, size_t size)
{
	Call *call = context;
	if (stream == STREAM_OUT)
		g_string_append_len(call->received, bytes, (gssize)size);
}

static void read_frames(Call *call)
{
	const char *at = call->received->str, *end = at + call->received->len;
	Header header;
	for (; (size_t)(end - at) >= sizeof header; at += header.size) {
		memcpy(&header, at, sizeof header);
		at += sizeof header;
		if (header.size > (size_t)(end - at))
			return;
		if (header.is_answer) {
			g_autoptr(GBytes) bytes = g_bytes_new(at, header.size);
			call->result.answer = g_variant_ref_sink(g_variant_new_from_bytes(
				G_VARIANT_TYPE(call->spec.answer_type), bytes, FALSE));
			return;
		}
		g_free(call->result.note);
		call->result.note = g_strndup(at, header.size);
	}
}

static CallState state_after(const Call *call, const ChildExit *exit)
{
	if (call->result.answer)
		return CALL_ANSWERED;
	if (exit->ending == ENDED_TIMEOUT || exit->ending == ENDED_MEMORY)
		return CALL_RAN_AWAY;
	if (exit->ending == ENDED_EXIT && exit->code == STATUS_CANNOT_WORK)
		return CALL_REFUSED;
	bool crashed = exit->ending == ENDED_SIGNAL ? signal_is_crash(exit->code)
						    : exit->ending == ENDED_EXIT && exit->code;
	return crashed ? CALL_CRASHED : CALL_LOST;
}

const char *call_mishap(CallState state)
{
	static const char *const mishaps[] = {
		[CALL_CRASHED] = "crashed, which a damaged file or a bug of ours can cause",
		[CALL_RAN_AWAY] = "ran out of time or memory",
		[CALL_LOST] = "was killed each time",
		[CALL_REFUSED] =
			"ran out of memory, or could not open a file (ulimit -v, ulimit -n)",
	};
	return mishaps[state];
}

static bool start_child(Call *call, GError **error);

static void on_child_exit(void *context, const ChildExit *exit)
{
	Call *call = context;
	call->child = NULL;
	read_frames(call);
	g_string_free(call->received, TRUE);
	call->received = g_string_new(NULL);

	CallState state = state_after(call, exit);
	bool may_retry = !call->cancelled && call->attempts < MOST_ATTEMPTS;
	if ((state == CALL_LOST || state == CALL_REFUSED) && may_retry && start_child(call, NULL))
		return;
	call->result.state = state;
	if (call->on_end)
		call->on_end(call->context);
}

static bool start_child(Call *call, GError **error)
{
	ChildSpec spec = {.function = answer,
			  .function_data = &call->spec,
			  .separate_stderr = true,
			  .timeout = call->spec.timeout,
			  .memory_limit = call->spec.memory_limit};
	g_clear_pointer(&call->result.note, g_free);
	call->attempts++;
	call->child = supervisor_start(call->supervisor, &spec,
				       (Listener){receive, on_child_exit, call}, error);
	return call->child != NULL;
}

Call *call_start(Supervisor *supervisor, const CallSpec *spec, void (*on_end)(void *context),
		 void *context, GError **error)
{
	g_autoptr(Call) call = g_new0(Call, 1);
	*call = (Call){supervisor, *spec, on_end, context, .received = g_string_new(NULL)};
	return start_child(call, error) ? g_steal_pointer(&call) : NULL;
}

Call *call_run(Supervisor *supervisor, const CallSpec *spec, const char *what, GError **error)
{
	g_autoptr(Call) call = call_start(supervisor, spec, NULL, NULL, error);
	while (call && call->result.state == CALL_RUNNING) {
		if (supervisor_poll(supervisor, error))
			continue;
		if (call->child)
			supervisor_abandon(supervisor, call->child);
		return NULL;
	}
	if (call && (call->result.state == CALL_LOST || call->result.state == CALL_REFUSED)) {
		fail(error, "the process that %s %s", what, call_mishap(call->result.state));
		return NULL;
	}
	return g_steal_pointer(&call);
}

void call_cancel(Call *call)
{
	call->cancelled = true;
	if (call->child)
		supervisor_cancel(call->child);
}

const CallResult *call_result(const Call *call)
{
	return &call->result;
}

void call_free(Call *call)
{
	g_clear_pointer(&call->result.answer, g_variant_unref);
	g_free(call->result.note);
	g_string_free(call->received, TRUE);
	g_free(call);
}
