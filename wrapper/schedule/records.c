#include "schedule/records.h"

#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#include "support/files.h"

enum { FILE_LIMIT = 16 << 20, CHECKSUM_DIGITS = 16 };

struct Records {
	char *path;
	GHashTable *values; /* Key -> base64. */
	size_t size;
};

static char *checksum(const char *body)
{
	return g_strdup_printf("%016" PRIx64, (uint64_t)XXH3_64bits(body, strlen(body)));
}

static void read_line(Records *records, const char *line)
{
	if (strlen(line) <= CHECKSUM_DIGITS)
		return;
	const char *body = line + CHECKSUM_DIGITS + 1, *space = strchr(body, ' ');
	g_autofree char *expected = checksum(body);
	if (space && g_str_has_prefix(line, expected))
		g_hash_table_insert(records->values, g_strndup(body, (size_t)(space - body)),
				    g_strdup(space + 1));
}

Records *records_open(const char *path)
{
	Records *records = g_new0(Records, 1);
	records->path = g_strdup(path);
	records->values = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
	g_autoptr(GString) text = g_file_test(path, G_FILE_TEST_IS_REGULAR)
					  ? file_read(path, FILE_LIMIT, NULL)
					  : NULL;
	if (!text)
		return records;
	utimensat(AT_FDCWD, path, NULL, 0); /* What is in use is evicted last. */
	records->size = text->len;
	for (char *line = text->str, *end; line < text->str + text->len; line = end + 1) {
		end = strchrnul(line, '\n');
		*end = '\0';
		read_line(records, line);
	}
	return records;
}

void records_close(Records *records)
{
	g_free(records->path);
	g_hash_table_unref(records->values);
	g_free(records);
}

GVariant *records_get(const Records *records, const char *key, const char *type)
{
	const char *encoded = g_hash_table_lookup(records->values, key);
	if (!encoded)
		return NULL;
	gsize size = 0;
	guchar *bytes = g_base64_decode(encoded, &size);
	g_autoptr(GVariant) value = g_variant_ref_sink(
		g_variant_new_from_data(G_VARIANT_TYPE(type), bytes, size, FALSE, g_free, bytes));
	return g_variant_is_normal_form(value) ? g_steal_pointer(&value) : NULL;
}

void records_put(Records *records, const char *key, GVariant *value)
{
	g_autoptr(GVariant) owned = g_variant_ref_sink(value);
	char *encoded = g_base64_encode(g_variant_get_data(owned), g_variant_get_size(owned));
	bool known = g_strcmp0(g_hash_table_lookup(records->values, key), encoded) == 0;
	g_autofree char *body = g_strconcat(key, " ", encoded, NULL);
	g_autofree char *sum = checksum(body);
	/* The first newline ends whatever a killed writer left unfinished. */
	g_autofree char *line = g_strconcat("\n", sum, " ", body, "\n", NULL);
	g_hash_table_insert(records->values, g_strdup(key), encoded);
	if (known || records->size + strlen(line) > FILE_LIMIT)
		return;
	int fd = open(records->path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC | O_NONBLOCK, 0600);
	if (fd < 0)
		return;
	if (write_all(fd, line, strlen(line)))
		records->size += strlen(line);
	close(fd);
}

void records_discard(Records *records)
{
	unlink(records->path);
	g_hash_table_remove_all(records->values);
	records->size = 0;
}
