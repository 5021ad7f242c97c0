#include "bolt/stack_dump.h"

#include <inttypes.h>
#include <string.h>

enum { FINGERPRINT_FRAMES = 3, PAGE_MASK = 0xfff, LIBC_SPAN = 2 << 20, HANDLER_FRAMES = 8 };

static void set_module(Frame *frame, const char *path)
{
	const char *slash = strrchr(path, '/');
	g_strlcpy(frame->module, slash ? slash + 1 : path, sizeof frame->module);
}

static bool parse_frame(const char *line, Frame *frame)
{
	g_autofree char *address = text_capture(line, "#\\d+ +0x([0-9a-f]{8,16})\\b");
	g_autofree char *module = NULL;
	if (address) { /* #4 0x000056419ec95d2c (/bin/llvm-bolt+0x2335d2c) */
		module = text_capture(line, "\\(([^()]+)\\+0x[0-9a-f]+\\)\\s*$");
	} else if ((address = text_capture(line, "\\)\\[0x([0-9a-f]{1,16})\\]\\s*$"))) {
		/* /bin/llvm-bolt(+0x27f333c)[0x557ab295333c] */
		module = text_capture(line, "([^\\s()/]{1,255})\\([^()]*\\)\\[0x");
	} else { /* 4  llvm-bolt 0x0000557ac6b78d2c */
		address = text_capture(line, "(?:^|\\s)\\d+ +\\S+ +0x([0-9a-f]{16})\\b");
		module = text_capture(line, "(?:^|\\s)\\d+ +(\\S+) +0x[0-9a-f]{16}\\b");
	}
	if (!address)
		return false;
	*frame = (Frame){.address = g_ascii_strtoull(address, NULL, 16)};
	g_autofree char *offset =
		text_capture(line, "(?:\\(|/[^\\s()/]{1,255})\\+0x([0-9a-f]+)\\)");
	if (module)
		set_module(frame, module);
	if (module && offset)
		frame->offset = g_ascii_strtoull(offset, NULL, 16);
	return true;
}

bool stack_add_dumped(Stack *stack, const char *line)
{
	Frame frame;
	if (!strstr(line, "0x") || !parse_frame(line, &frame))
		return false;
	if (stack->depth < STACK_DEPTH)
		stack->frames[stack->depth++] = frame;
	return true;
}

static bool is_runtime(const Frame *frame)
{
	static const char *const runtimes[] = {"libc.so",   "libc-2",	  "libpthread",
					       "libstdc++", "libc++",	  "libgcc_s",
					       "ld-musl",   "linux-vdso", NULL};
	return text_has_any(frame->module, runtimes);
}

void stack_drop_handler(Stack *stack)
{
	size_t trampoline = 0;
	while (trampoline < stack->depth && !is_runtime(&stack->frames[trampoline]))
		trampoline++;
	if (trampoline >= MIN(stack->depth, HANDLER_FRAMES))
		return;
	/* With libc's debug info installed, its frames show source lines and no module. */
	Frame libc = stack->frames[trampoline];
	for (size_t i = trampoline; i < stack->depth; i++) {
		Frame *frame = &stack->frames[i];
		if (!*frame->module && frame->address - libc.address + LIBC_SPAN < 2UL * LIBC_SPAN)
			set_module(frame, libc.module);
	}
	stack->depth -= trampoline + 1;
	memmove(stack->frames, stack->frames + trampoline + 1, stack->depth * sizeof(Frame));
}

char *stack_fingerprint(const Stack *stack)
{
	g_autoptr(Strings) top = strings_new();
	for (size_t i = 0; i < stack->depth && top->len < FINGERPRINT_FRAMES; i++) {
		const Frame *frame = &stack->frames[i];
		/* A symbolizer prints one line for each inlined call at an address. */
		bool repeated = i && frame->address == stack->frames[i - 1].address;
		if (!repeated && !is_runtime(frame))
			strings_addf(top, "%03" PRIx64, frame->address & PAGE_MASK);
	}
	return strings_join(top, " ");
}

bool stack_fingerprints_match(const char *a, const char *b)
{
	enum { NEARBY = 64 };
	char *a_callers = NULL, *b_callers = NULL;
	guint64 apart = g_ascii_strtoull(a, &a_callers, 16) - g_ascii_strtoull(b, &b_callers, 16);
	return g_str_equal(a_callers, b_callers) && ((apart + NEARBY) & PAGE_MASK) <= 2UL * NEARBY;
}

Strings *stack_describe(const Stack *stack)
{
	Strings *frames = strings_new();
	for (size_t i = 0; i < stack->depth; i++) {
		const Frame *frame = &stack->frames[i];
		const char *module = *frame->module ? frame->module : "?";
		if (frame->offset)
			strings_addf(frames, "%s+0x%" PRIx64, module, frame->offset);
		else
			strings_addf(frames, "%s+0x...%03" PRIx64, module,
				     frame->address & PAGE_MASK);
	}
	return frames;
}
