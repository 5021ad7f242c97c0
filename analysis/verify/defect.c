#include "analysis/verify/defect.h"
#include "analysis/code/slots.h"

const char *verify_level_id(VerifyLevel level)
{
	static const char *const ids[] = {
		[VERIFY_BASIC] = "basic", [VERIFY_CODE] = "code", [VERIFY_STRICT] = "strict"};
	return ids[level];
}

static void clear_defect(gpointer data)
{
	Defect *defect = data;
	char *texts[] = {defect->function, defect->message, defect->before, defect->after,
			 defect->source};
	for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
		g_free(texts[i]);
}

static void clear_unproved(gpointer unproved)
{
	g_free(((Unproved *)unproved)->function);
	g_free(((Unproved *)unproved)->reason);
}

Verification *verification_new(VerifyLevel level)
{
	Verification verification = {level,
				     g_array_new(FALSE, FALSE, sizeof(Defect)),
				     .unproved = g_array_new(FALSE, FALSE, sizeof(Unproved)),
				     .corrections = corrections_new(),
				     .mends = strings_new(),
				     .deeds = strings_new()};
	g_array_set_clear_func(verification.defects, clear_defect);
	g_array_set_clear_func(verification.unproved, clear_unproved);
	return g_rc_box_dup(sizeof verification, &verification);
}

Verification *verification_ref(const Verification *verification)
{
	return g_rc_box_acquire((Verification *)verification);
}

static void clear(gpointer verification)
{
	g_array_unref(((Verification *)verification)->defects);
	g_array_unref(((Verification *)verification)->unproved);
	g_array_unref(((Verification *)verification)->corrections);
	g_ptr_array_unref(((Verification *)verification)->mends);
	g_ptr_array_unref(((Verification *)verification)->deeds);
}

void verification_unref(Verification *verification)
{
	g_rc_box_release_full(verification, clear);
}

void verification_add(Verification *verification, const Defect *defect)
{
	Defect copy = *defect;
	copy.message = g_strdup(defect->message);
	copy.function = text_unless_empty(defect->function);
	copy.before = text_unless_empty(defect->before);
	copy.after = text_unless_empty(defect->after);
	copy.source = text_unless_empty(defect->source);
	g_array_append_val(verification->defects, copy);
}

void verification_add_unproved(Verification *verification, const char *function, const char *reason)
{
	Unproved unproved = {g_strdup(function), g_strdup(reason)};
	g_array_append_val(verification->unproved, unproved);
}

void verification_add_proofs(Verification *verification, const Verification *more)
{
	for (guint i = 0; i < more->unproved->len; i++) {
		const Unproved *unproved = &g_array_index(more->unproved, Unproved, i);
		verification_add_unproved(verification, unproved->function, unproved->reason);
	}
	verification->rewritten += more->rewritten;
	verification->proved += more->proved;
	verification->refuted += more->refuted;
}

void verification_merge(Verification *verification, const Verification *more)
{
	for (guint i = 0; i < more->defects->len; i++)
		verification_add(verification, verification_defect(more, i));
	verification_add_proofs(verification, more);
	g_array_append_vals(verification->corrections, more->corrections->data,
			    more->corrections->len);
	if (more->footprints.input.lines)
		verification->footprints = more->footprints;
}

GArray *verification_corrections(const Verification *verification, bool are_bytes)
{
	GArray *chosen = corrections_new();
	for (guint i = 0; i < verification->corrections->len; i++)
		if ((g_array_index(verification->corrections, Correction, i).kind ==
		     CORRECTION_BYTES) == are_bytes)
			g_array_append_val(chosen,
					   g_array_index(verification->corrections, Correction, i));
	g_array_sort(chosen, compare_leading_addresses);
	return chosen;
}

bool defect_is_fault(const Defect *defect, VerifyLevel level)
{
	return defect->level == LEVEL_ERROR ||
	       (defect->level == LEVEL_WARNING && level == VERIFY_STRICT &&
		defect_traits(defect->kind)->severity != ADVISORY);
}

unsigned verification_count(const Verification *verification, Level level)
{
	unsigned count = 0;
	for (guint i = 0; i < verification->defects->len; i++)
		count += verification_defect(verification, i)->level == level;
	return count;
}

bool verification_has(const Verification *verification, DefectKind kind, Level level)
{
	for (guint i = 0; i < verification->defects->len; i++) {
		const Defect *defect = verification_defect(verification, i);
		if (defect->level == level && defect->kind == kind)
			return true;
	}
	return false;
}

const char *verification_obstacle(const Verification *verification)
{
	const Unproved *first = (const Unproved *)verification->unproved->data;
	return verification->unproved->len && g_str_equal(first->function, EVERY_FUNCTION)
		       ? first->reason
		       : NULL;
}

static bool unproved_are_faults(const Verification *verification, DefectKind kind)
{
	return !verification->accepts_unproved && verification->unproved->len &&
	       (!kind || kind == DEFECT_UNPROVED);
}

const Defect *verification_first_fault(const Verification *verification, DefectKind kind,
				       const Strings *functions)
{
	g_autoptr(GHashTable) among = functions ? strings_as_set(functions) : NULL;
	for (guint i = 0; i < verification->defects->len; i++) {
		const Defect *defect = verification_defect(verification, i);
		if (defect_is_fault(defect, verification->level) &&
		    (!kind || defect->kind == kind) &&
		    (!among ||
		     (defect->function && g_hash_table_contains(among, defect->function))))
			return defect;
	}
	return NULL;
}

bool verification_is_local(const Verification *verification, DefectKind kind)
{
	for (guint i = 0; i < verification->defects->len; i++) {
		const Defect *defect = verification_defect(verification, i);
		if (!defect->function && defect_is_fault(defect, verification->level) &&
		    defect->kind == kind)
			return false;
	}
	return true;
}

DefectKind verification_fault(const Verification *verification, DefectKind sought)
{
	const Defect *defect = verification_first_fault(verification, sought, NULL);
	return defect					   ? defect->kind
	       : unproved_are_faults(verification, sought) ? DEFECT_UNPROVED
							   : DEFECT_NONE;
}

Strings *verification_functions(const Verification *verification, DefectKind kind)
{
	Strings *names = strings_new();
	g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
	for (guint i = 0; i < verification->defects->len; i++) {
		const Defect *defect = verification_defect(verification, i);
		if (defect->function && defect_is_fault(defect, verification->level) &&
		    (!kind || defect->kind == kind) && g_hash_table_add(seen, defect->function))
			strings_add(names, defect->function);
	}
	for (guint i = 0;
	     unproved_are_faults(verification, kind) && i < verification->unproved->len; i++)
		if (g_hash_table_add(seen,
				     g_array_index(verification->unproved, Unproved, i).function))
			strings_add(names,
				    g_array_index(verification->unproved, Unproved, i).function);
	return names;
}

static const char *or_empty(const char *text)
{
	return text ? text : "";
}

static GVariant *footprint_to_variant(const Footprint *each)
{
	return g_variant_new("(tttttt)", each->lines, each->pages, each->instructions,
			     each->taken_branches, each->line_misses, each->page_misses);
}

static Footprint footprint_from_variant(GVariant *variant)
{
	Footprint each;
	g_variant_get(variant, "(tttttt)", &each.lines, &each.pages, &each.instructions,
		      &each.taken_branches, &each.line_misses, &each.page_misses);
	return each;
}

GVariant *verification_to_variant(const Verification *verification)
{
	GVariantBuilder defects, unproved;
	g_variant_builder_init(&defects, G_VARIANT_TYPE("a(uuaytaytayayayub)"));
	for (guint i = 0; i < verification->defects->len; i++) {
		const Defect *defect = verification_defect(verification, i);
		g_variant_builder_add(
			&defects, "(uu^ayt^ayt^ay^ay^ayub)", defect->kind, defect->level,
			or_empty(defect->function), defect->address, defect->message,
			defect->input_address, or_empty(defect->before), or_empty(defect->after),
			or_empty(defect->source), defect->rests_on, defect->is_corrected);
	}

	g_variant_builder_init(&unproved, G_VARIANT_TYPE("a(ayay)"));
	for (guint i = 0; i < verification->unproved->len; i++) {
		const Unproved *each = &g_array_index(verification->unproved, Unproved, i);
		g_variant_builder_add(&unproved, "(^ay^ay)", each->function, each->reason);
	}
	return g_variant_new("(ua(uuaytaytayayayub)a(ayay)uuub@*@*@*@*@*)", verification->level,
			     &defects, &unproved, verification->rewritten, verification->proved,
			     verification->refuted, verification->accepts_unproved,
			     strings_to_variant(verification->mends),
			     strings_to_variant(verification->deeds),
			     footprint_to_variant(&verification->footprints.input),
			     footprint_to_variant(&verification->footprints.output),
			     g_variant_new_fixed_array(
				     G_VARIANT_TYPE("(tttuu)"), verification->corrections->data,
				     verification->corrections->len, sizeof(Correction)));
}

Verification *verification_from_variant(GVariant *variant)
{
	Verification *verification = verification_new(VERIFY_CODE);
	g_autoptr(GVariantIter) defects = NULL;
	g_autoptr(GVariantIter) unproved = NULL;
	guint32 level = 0, kind = 0;
	gboolean accepts_unproved = FALSE;
	g_autoptr(GVariant) mends = NULL;
	g_autoptr(GVariant) deeds = NULL;
	g_autoptr(GVariant) input = NULL;
	g_autoptr(GVariant) output = NULL;
	g_autoptr(GVariant) corrections = NULL;
	g_variant_get(variant, "(ua(uuaytaytayayayub)a(ayay)uuub@*@*@*@*@*)", &level, &defects,
		      &unproved, &verification->rewritten, &verification->proved,
		      &verification->refuted, &accepts_unproved, &mends, &deeds, &input, &output,
		      &corrections);
	gsize count = 0;
	const Correction *fixed = g_variant_get_fixed_array(corrections, &count, sizeof *fixed);
	g_array_append_vals(verification->corrections, fixed, (guint)count);
	verification->footprints =
		(Footprints){footprint_from_variant(input), footprint_from_variant(output)};
	verification->accepts_unproved = accepts_unproved;
	g_ptr_array_unref(verification->mends);
	g_ptr_array_unref(verification->deeds);
	verification->mends = strings_from_variant(mends);
	verification->deeds = strings_from_variant(deeds);
	verification->level = MIN(level, VERIFY_STRICT);

	Defect defect;
	gboolean is_corrected = FALSE;
	while (g_variant_iter_next(defects, "(uu^&ayt^&ayt^&ay^&ay^&ayub)", &kind, &level,
				   &defect.function, &defect.address, &defect.message,
				   &defect.input_address, &defect.before, &defect.after,
				   &defect.source, &defect.rests_on, &is_corrected)) {
		defect.is_corrected = is_corrected;
		defect.level = MIN(level, LEVEL_ERROR);
		defect.kind = kind < DEFECT_KIND_COUNT ? kind : DEFECT_NONE;
		verification_add(verification, &defect);
	}
	for (const char *function, *reason;
	     g_variant_iter_next(unproved, "(^&ay^&ay)", &function, &reason);)
		verification_add_unproved(verification, function, reason);
	return verification;
}
