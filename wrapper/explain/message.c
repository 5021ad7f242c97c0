#include "explain/message.h"

#include <string.h>

bool message_matches(const Message *message, const char *line)
{
	size_t size = strlen(line);
	for (const char *text = message->texts; *text; text += *text == '|') {
		size_t length = strcspn(text, "|");
		if (memmem(line, size, text, length))
			return true;
		text += length;
	}
	return false;
}

bool message_is_known(const char *line)
{
	size_t count = 0;
	const Message *table = message_table(&count);
	for (size_t i = 0; i < count; i++)
		if (!table[i].is_last_guess && message_matches(&table[i], line))
			return true;
	return false;
}

bool message_is_harmless(const char *line)
{
	static const Message harmless = {
		.texts = ". Skipping|PC-relative operand can't be evaluated|Can't display |"
			 "cannot update ranges for DIE|unsupported form for|skeleton CU at"};
	return message_matches(&harmless, line);
}
