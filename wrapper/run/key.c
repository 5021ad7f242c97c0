#include "run/key.h"

#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>
#include <xxhash.h>

static char *finish_digest(XXH3_state_t *state)
{
	XXH128_hash_t hash = XXH3_128bits_digest(state);
	XXH3_freeState(state);
	return g_strdup_printf("%016" PRIx64 "%016" PRIx64, (uint64_t)hash.high64,
			       (uint64_t)hash.low64);
}

char *key_digest(const Strings *parts)
{
	XXH3_state_t *state = XXH3_createState();
	XXH3_128bits_reset(state);
	for (guint i = 0; i < parts->len; i++)
		XXH3_128bits_update(state, parts->pdata[i], strlen(parts->pdata[i]) + 1);
	return finish_digest(state);
}

void key_add_content(Strings *parts, const char *path)
{
	char block[1 << 16];
	int fd = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
	XXH3_state_t *state = XXH3_createState();
	XXH3_128bits_reset(state);
	for (ssize_t size; fd >= 0 && (size = read(fd, block, sizeof block)) > 0;)
		XXH3_128bits_update(state, block, (size_t)size);
	g_ptr_array_add(parts, finish_digest(state));
	if (fd >= 0)
		close(fd);
}

Strings *key_argument_texts(const Command *command, const Arguments *arguments)
{
	Strings *texts = strings_new();
	for (guint i = 0; i < arguments->len; i++) {
		const Argument *argument = arguments->pdata[i];
		bool is_path = argument_is_main_file(command, argument) ||
			       (argument->traits & WRITES_FILE);
		strings_add(texts, is_path ? argument->name : argument->text);
	}
	return texts;
}
