#include "analysis/prove/callees.h"

#include "analysis/code/slots.h"
#include "analysis/unwind/state.h"

typedef struct {
	Summary own;
	Callee whole;
	Callee bound;	    /* Stands for `whole` in its callers, if it is conventional. */
	GPtrArray *callees; /* A Known for each of `own.calls`, while `whole` is being found. */
	bool is_listed, is_whole;
} Known;

struct Callees {
	const Image *image;
	const ExceptionTables *tables;
	Callee standard, descriptor;

	GMutex lock; /* For all below. */
	CodeReader *reader;
	GHashTable *known; /* By address. */
};

static void free_known(gpointer data)
{
	Known *known = data;
	summary_clear(&known->own);
	g_free(known);
}

Callees *callees_new(const Image *image, const ExceptionTables *tables)
{
	const Machine *machine = image->machine;
	RegisterSet results = machine->results, result = register_bit(register_take(&results));
	Callees *callees = g_new0(Callees, 1);
	callees->image = image;
	callees->tables = tables;
	callees->standard = callee_by_convention(machine);
	/* The resolver of a TLS descriptor keeps all but its result. */
	callees->descriptor = (Callee){
		result, .clobbers = result | machine->flags | register_bit(machine->link_register),
		.needs_alignment = true, .may_return = true, .is_balanced = true};
	g_mutex_init(&callees->lock);
	callees->reader = code_reader_new(image);
	callees->known = g_hash_table_new_full(NULL, NULL, NULL, free_known);
	return callees;
}

void callees_free(Callees *callees)
{
	g_mutex_clear(&callees->lock);
	code_reader_free(callees->reader);
	g_hash_table_unref(callees->known);
	g_free(callees);
}

/* Returns whether that adds anything. */
static bool add_call(Known *caller, const Callee *callee, const Call *call)
{
	Callee *whole = &caller->whole, before = *whole;
	whole->reads |= callee->reads & caller->own.exposed;
	whole->clobbers |= callee->clobbers & ~caller->own.restored;
	whole->needs_alignment |= callee->needs_alignment;
	whole->throws_itself |= !g_strcmp0(callee->name, "__cxa_throw");
	/* libstdc++ throws that only when a mutex of its own is corrupt. */
	if (whole->name && strstr(whole->name, "__throw_concurrence_"))
		whole->throwing = THROWS_SELDOM;
	else if (!call->stops_exceptions)
		whole->throwing = MAX(whole->throwing, callee->throwing);
	/* A callee may reach over its caller's frame, into that one's arguments. */
	int64_t reach = callee->argument_bytes + call->stack;
	if (call->is_tail_call ||
	    (callee->argument_bytes > 0 && call->stack != UNKNOWN_OFFSET && reach > 0)) {
		bool is_unknown =
			call->stack > 0 || MIN(whole->argument_bytes, reach) == UNKNOWN_ARGUMENTS;
		whole->argument_bytes =
			is_unknown ? UNKNOWN_ARGUMENTS : MAX(whole->argument_bytes, reach);
		whole->writes_arguments |= callee->writes_arguments;
	}
	if (!call->is_tail_call && callee->argument_bytes > 0 && call->stack != UNKNOWN_OFFSET &&
	    reach > call->first_save) {
		whole->reads |= call->saves;
		whole->clobbers |= callee->writes_arguments ? call->saves : 0;
	}
	bool is_unbalanced = callee->may_return && !callee->is_balanced;
	whole->is_balanced &= !is_unbalanced;
	whole->may_return |=
		is_unbalanced || (call->is_last && callee->is_leaf && callee->has_return);
	whole->returns_twice |= call->is_tail_call && callee->returns_twice;
	return whole->reads != before.reads || whole->throwing != before.throwing ||
	       whole->clobbers != before.clobbers ||
	       whole->needs_alignment != before.needs_alignment ||
	       whole->argument_bytes != before.argument_bytes ||
	       whole->writes_arguments != before.writes_arguments ||
	       whole->returns_twice != before.returns_twice ||
	       whole->is_balanced != before.is_balanced || whole->may_return != before.may_return;
}

static Known *known_at(Callees *callees, uint64_t address)
{
	Known *known = g_hash_table_lookup(callees->known, GSIZE_TO_POINTER(address));
	if (known)
		return known;
	known = g_new0(Known, 1);
	known->own = summary_read(callees->image, callees->reader, callees->tables, address);
	code_reader_forget(callees->reader);
	g_hash_table_insert(callees->known, GSIZE_TO_POINTER(address), known);

	known->whole = known->own.callee;
	for (guint i = 0; i < known->own.calls->len; i++)
		add_call(known, &callees->standard, &g_array_index(known->own.calls, Call, i));
	known->bound = known->whole;
	known->whole = known->own.callee;
	return known;
}

/* The least fixed point over all that it reaches, so the order of the questions does not show. */
static void make_whole(Callees *callees, Known *first)
{
	g_autoptr(GPtrArray) reached = g_ptr_array_new();
	g_ptr_array_add(reached, first);
	first->is_listed = true;
	for (guint i = 0; i < reached->len; i++) {
		Known *caller = reached->pdata[i];
		const GArray *calls = caller->own.calls;
		caller->callees = g_ptr_array_sized_new(calls->len);
		for (guint j = 0; j < calls->len; j++) {
			Known *callee = known_at(callees, g_array_index(calls, Call, j).target);
			g_ptr_array_add(caller->callees, callee);
			if (!callee->is_listed && !callee->own.is_conventional) {
				g_ptr_array_add(reached, callee);
				callee->is_listed = true;
			}
		}
	}

	for (bool has_changed = true; has_changed;) {
		has_changed = false;
		for (guint i = reached->len; i-- > 0;) {
			Known *caller = reached->pdata[i];
			for (guint j = 0; j < caller->callees->len; j++) {
				const Known *callee = caller->callees->pdata[j];
				bool is_bound = callee->own.is_conventional && callee != caller;
				has_changed |=
					add_call(caller, is_bound ? &callee->bound : &callee->whole,
						 &g_array_index(caller->own.calls, Call, j));
			}
		}
	}
	for (guint i = 0; i < reached->len; i++) {
		Known *known = reached->pdata[i];
		g_clear_pointer(&known->callees, g_ptr_array_unref);
		known->is_whole = true;
	}
}

const Callee *callees_at(Callees *callees, uint64_t address)
{
	if (!address)
		return &callees->standard;
	g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&callees->lock);
	Known *known = known_at(callees, address);
	if (!known->is_whole)
		make_whole(callees, known);
	return &known->whole;
}

const Callee *callees_alone_at(Callees *callees, uint64_t address)
{
	g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&callees->lock);
	return &known_at(callees, address)->own.callee;
}

const Callee *callees_of_indirect(const Callees *callees, uint64_t call)
{
	return image_relocation_of_role(callees->image, call, RELOCATION_TLS_CALL)
		       ? &callees->descriptor
		       : &callees->standard;
}
