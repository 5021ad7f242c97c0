#include "analysis/prove/traps.h"

#include "analysis/code/references.h"

static bool can_trap(const Machine *machine, const Instruction *instruction)
{
	const Memory *access = instruction->load.size ? &instruction->load : &instruction->store;
	return instruction->may_trap || instruction->kind == INSTRUCTION_TRAP ||
	       (access->size && !access->is_relative && !access->flavor &&
		access->base != machine->stack_pointer && access->base != machine->frame_pointer);
}

/* A range is made for a call, and ends with it. One that ends otherwise is for a trap. */
static const Instruction *trapping_end_of(const Machine *machine, CodeReader *reader,
					  const CallSiteRange *site)
{
	const Instruction *last = NULL;
	for (uint64_t at = site->address; at - site->address < site->size;) {
		const Instruction *instruction = code_reader_at(reader, at);
		if (!instruction)
			return NULL;
		if (instruction->kind == INSTRUCTION_CALL || can_trap(machine, instruction))
			last = instruction;
		at = instruction_end(instruction);
	}
	return last && last->kind != INSTRUCTION_CALL ? last : NULL;
}

/* The first instruction of a routine of the input that has a landing pad and is no call; or 0. */
static uint64_t guarded_trap_in(const Walk *walk, CodeReader *reader, const Routine *routine)
{
	g_autoptr(GArray) sites =
		exception_tables_sites(walk->exceptions[SIDE_INPUT], routine->address);
	for (guint i = 0; sites && i < sites->len; i++) {
		const CallSiteRange *site = &g_array_index(sites, CallSiteRange, i);
		const Instruction *trapping =
			site->landing_pad ? trapping_end_of(walk->machine, reader, site) : NULL;
		if (trapping)
			return trapping->address;
	}
	return 0;
}

void traps_check_walk(Walk *walk)
{
	uint64_t trap = walk->function->is_rewritten
				? guarded_trap_in(walk, walk->readers[SIDE_INPUT],
						  walk_routine(walk, SIDE_INPUT))
				: 0;
	if (trap)
		walk_refute(walk, TOPIC_EXCEPTIONS, (Match){{trap, 0}},
			    "an instruction that can trap has a landing pad, and BOLT keeps only "
			    "those of calls");
}

static bool has_guarded_trap(const Walk *walk)
{
	const Image *image = walk_image(walk, SIDE_INPUT);
	g_autoptr(CodeReader) reader = code_reader_new(image);
	for (guint i = 0; i < image->routines->len; i++) {
		if (guarded_trap_in(walk, reader, &g_array_index(image->routines, Routine, i)))
			return true;
		code_reader_forget(reader);
	}
	return false;
}

typedef struct {
	Callees *callees;
	uint64_t handler; /* The last function whose address was taken, */
	Span taker;	  /* and the routine that did so. */
	bool throws;
} HandlerSearch;

static bool installs_handler(const HandlerSearch *search, const Image *image, uint64_t callee)
{
	static const char *const names[] = {"signal",	  "sigaction",	   "__sigaction",
					    "bsd_signal", "__sysv_signal", "sysv_signal",
					    "ssignal",	  "sigset",	   NULL};
	const Routine *routine = image_routine_at(image, callee);
	const char *name = routine && !image_is_stub(image, routine)
				   ? image_symbol(image, routine->symbol)->name
				   : callees_alone_at(search->callees, callee)->name;
	return name && g_strv_contains(names, name);
}

static void seek_handler(const Sweep *sweep, void *data)
{
	HandlerSearch *search = data;
	const Image *image = sweep->image;
	for (unsigned i = 0; i < REFERENCE_COUNT; i++) {
		Reference named = sweep->references[i];
		if (named.use == USE_VALUE && image_starts_routine(image, named.target)) {
			const Routine *taker = image_routine_at(image, sweep->instruction.address);
			search->handler = named.target;
			search->taker = taker ? (Span){taker->address, taker->size} : (Span){0};
		} else if (named.use == USE_TRANSFER &&
			   sweep->instruction.address - search->taker.address <
				   search->taker.size &&
			   installs_handler(search, image, named.target)) {
			search->throws |=
				callees_at(search->callees, search->handler)->throws_itself;
		}
	}
}

/* Nothing in an ELF file says that it was compiled for this, so its code has to show it. */
static gpointer find_whether_traps_throw(gpointer data)
{
	const Walk *walk = data;
	HandlerSearch search = {walk->callees, .throws = has_guarded_trap(walk)};
	if (!search.throws)
		sweep_users(walk_image(walk, SIDE_INPUT), NULL, seek_handler, &search);
	return GINT_TO_POINTER(search.throws);
}

void traps_check_inlined(Walk *walk, const Instruction *instruction, guint inlining)
{
	if (instruction->kind != INSTRUCTION_CALL && instruction->kind != INSTRUCTION_JUMP &&
	    can_trap(walk->machine, instruction) &&
	    g_once(walk->traps_throw, find_whether_traps_throw, walk))
		walk_refute(walk, TOPIC_EXCEPTIONS,
			    (Match){{walk_inlining(walk, inlining)->call, 0}},
			    "an inlined instruction can trap, and has lost the landing pad of its "
			    "call");
}
