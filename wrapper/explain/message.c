#include "explain/message.h"

bool message_is_known(const char *line)
{
	size_t count = 0;
	const Message *table = message_table(&count);
	for (size_t i = 0; i < count; i++)
		if (!table[i].is_last_guess && text_has_one_of(line, table[i].texts))
			return true;
	return false;
}

bool message_is_harmless(const char *line)
{
	return text_has_one_of(line,
			       ". Skipping|PC-relative operand can't be evaluated|Can't display |"
			       "cannot update ranges for DIE|unsupported form for|skeleton CU "
			       "at|symbol lookup failed for function");
}
