#include "plan/settings.h"

#include "support/text.h"

/* By bit. */
static const char *const allowances[] = {"debug-info", "unoptimized", "demands",
					 "other-bolt", "unproved",    "folded-addresses"};

unsigned allow_named(const char *word)
{
	for (size_t i = 0; i < G_N_ELEMENTS(allowances); i++)
		if (g_str_equal(allowances[i], word))
			return 1U << i;
	return 0;
}

char *allow_words(unsigned bits)
{
	g_autoptr(Strings) words = strings_new();
	for (size_t i = 0; i < G_N_ELEMENTS(allowances); i++)
		if (bits & 1U << i)
			strings_add(words, allowances[i]);
	return words->len ? strings_join(words, ",") : NULL;
}
