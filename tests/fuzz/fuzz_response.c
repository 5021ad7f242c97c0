#include "bolt/command.h"
#include "bolt/response_file.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	g_autoptr(Strings) words = response_split((const char *)data, size);
	/* As text, so that no word of the input is opened as a file. */
	g_autoptr(Command) bolt = command_parse_text(words, &bolt_tool);
	g_autoptr(Strings) forwarded = arguments_words(bolt->arguments);
	g_assert(strings_equal(words, forwarded));
	command_free(command_parse_text(words, &other_tool));
	return 0;
}
