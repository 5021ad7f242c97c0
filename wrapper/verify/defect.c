#include "verify/defect.h"

static void clear_defect(gpointer data)
{
	Defect *defect = data;
	g_free(defect->check);
	g_free(defect->kind);
	g_free(defect->function);
	g_free(defect->message);
}

Verification *verification_new(void)
{
	Verification *verification = g_rc_box_new0(Verification);
	verification->defects = g_array_new(FALSE, FALSE, sizeof(Defect));
	g_array_set_clear_func(verification->defects, clear_defect);
	return verification;
}

Verification *verification_ref(const Verification *verification)
{
	return g_rc_box_acquire((Verification *)verification);
}

static void clear(gpointer verification)
{
	g_array_unref(((Verification *)verification)->defects);
}

void verification_unref(Verification *verification)
{
	g_rc_box_release_full(verification, clear);
}

void verification_add(Verification *verification, const Defect *defect)
{
	Defect copy = {g_strdup(defect->check), g_strdup(defect->kind),
		       defect->level,		text_unless_empty(defect->function),
		       defect->address,		g_strdup(defect->message)};
	g_array_append_val(verification->defects, copy);
}

Failure *verification_failure(const Verification *verification)
{
	for (guint i = 0; i < verification->defects->len; i++) {
		const Defect *defect = verification_defect(verification, i);
		if (defect->level == LEVEL_ERROR)
			return failure_of_output(defect->kind, defect->message);
	}
	return NULL;
}

GVariant *verification_to_variant(const Verification *verification)
{
	GVariantBuilder list;
	g_variant_builder_init(&list, G_VARIANT_TYPE(VERIFICATION_VARIANT));
	for (guint i = 0; i < verification->defects->len; i++) {
		const Defect *defect = verification_defect(verification, i);
		g_variant_builder_add(&list, "(^ay^ayu^ayt^ay)", defect->check, defect->kind,
				      defect->level, defect->function ? defect->function : "",
				      defect->address, defect->message);
	}
	return g_variant_builder_end(&list);
}

Verification *verification_from_variant(GVariant *variant)
{
	Verification *verification = verification_new();
	GVariantIter each;
	Defect defect;
	guint32 level = 0;
	g_variant_iter_init(&each, variant);
	while (g_variant_iter_next(&each, "(^&ay^&ayu^&ayt^&ay)", &defect.check, &defect.kind,
				   &level, &defect.function, &defect.address, &defect.message)) {
		defect.level = MIN(level, LEVEL_ERROR);
		verification_add(verification, &defect);
	}
	return verification;
}
