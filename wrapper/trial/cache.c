#include "trial/cache.h"

#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

/* A new format takes a new folder, and so does a change in what a verdict means. */
#define FORMAT_FOLDER "v1"

enum { SIZE_LIMIT = 64 << 20, SMALLEST_FILE = 4096 };

struct Cache {
	const Settings *settings;
	const Command *command;
	char *folder;
	char *command_key;
	Records *journal, *history;
};

static char *finish_digest(XXH3_state_t *state)
{
	XXH128_hash_t hash = XXH3_128bits_digest(state);
	XXH3_freeState(state);
	return g_strdup_printf("%016" PRIx64 "%016" PRIx64, (uint64_t)hash.high64,
			       (uint64_t)hash.low64);
}

char *cache_digest(const Strings *parts)
{
	XXH3_state_t *state = XXH3_createState();
	XXH3_128bits_reset(state);
	for (guint i = 0; i < parts->len; i++)
		XXH3_128bits_update(state, parts->pdata[i], strlen(parts->pdata[i]) + 1);
	return finish_digest(state);
}

static void add_content(Strings *parts, const char *path)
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

/* File names are left out: some builds choose them at random. */
static char *command_key(const Settings *settings, const char *mode, const Command *command,
			 const Program *bolt)
{
	struct stat status = {0};
	g_autoptr(Strings) parts = strings_new();
	stat(bolt->real_path, &status);
	strings_addf(parts, "%s %s %s %jd %jd.%ld", BOLTGUARD_VERSION, mode, bolt->real_path,
		     (intmax_t)status.st_size, (intmax_t)status.st_mtim.tv_sec,
		     status.st_mtim.tv_nsec);
	strings_addf(parts, "%g %g %" PRIu64 " %s", settings->timeout, settings->test_timeout,
		     settings->memory, settings->test ? settings->test : "");
	for (guint i = 0; i < command->arguments->len; i++) {
		const Argument *argument = command->arguments->pdata[i];
		bool is_path = argument_is_main_file(command, argument) ||
			       (argument->traits & WRITES_FILE);
		strings_add(parts, is_path ? argument->name : argument->text);
	}
	return cache_digest(parts);
}

static char *content_key(const Cache *cache)
{
	const Command *command = cache->command;
	g_autoptr(Strings) parts = strings_new();
	strings_add(parts, cache->command_key);
	for (guint i = 0; i < command->arguments->len; i++) {
		const Argument *argument = command->arguments->pdata[i];
		/* An unknown option may name an input too. */
		const char *path = argument->value ? argument->value : argument->words->pdata[1];
		if (path && !(argument->traits & WRITES_FILE) && !g_str_equal(argument->name, "o"))
			add_content(parts, path);
	}
	/* An edited test script is another test. */
	g_auto(GStrv) words = g_strsplit_set(cache->settings->test ? cache->settings->test : "",
					     " \t\n'\";|&<>()=", -1);
	for (char **word = words; *word; word++)
		if (g_strcmp0(*word, command->output) != 0)
			add_content(parts, *word);
	return cache_digest(parts);
}

Cache *cache_new(const Settings *settings, const char *mode, const Command *command,
		 const Program *bolt)
{
	if (g_strcmp0(settings->cache, "off") == 0)
		return NULL;
	Cache *cache = g_new0(Cache, 1);
	cache->settings = settings;
	cache->command = command;
	cache->folder = settings->cache ? g_build_filename(settings->cache, FORMAT_FOLDER, NULL)
					: g_build_filename(g_get_user_cache_dir(), "boltguard",
							   FORMAT_FOLDER, NULL);
	cache->command_key = command_key(settings, mode, command, bolt);
	return cache;
}

static char *entry_path(const Cache *cache, const char *key, const char *suffix)
{
	return g_strdup_printf("%s/%s.%s", cache->folder, key, suffix);
}

bool cache_knows_command(const Cache *cache)
{
	g_autofree char *path = entry_path(cache, cache->command_key, "history");
	return g_file_test(path, G_FILE_TEST_EXISTS);
}

Records *cache_history(Cache *cache)
{
	if (!cache->history) {
		g_autofree char *path = entry_path(cache, cache->command_key, "history");
		g_mkdir_with_parents(cache->folder, 0700);
		cache->history = records_open(path);
		records_put(cache->history, "failed", g_variant_new_boolean(TRUE));
	}
	return cache->history;
}

Records *cache_journal(Cache *cache)
{
	if (!cache->journal) {
		cache_history(cache);
		g_autofree char *key = content_key(cache);
		g_autofree char *path = entry_path(cache, key, "journal");
		cache->journal = records_open(path);
	}
	return cache->journal;
}

typedef struct {
	char *path;
	time_t used;
	size_t size;
} Entry;

static int compare_newest_first(gconstpointer left, gconstpointer right)
{
	const Entry *a = left, *b = right;
	return (a->used < b->used) - (a->used > b->used);
}

static void evict(const char *path)
{
	g_autoptr(GArray) entries = g_array_new(FALSE, FALSE, sizeof(Entry));
	g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
	for (const char *name; folder && (name = g_dir_read_name(folder));) {
		struct stat status = {0};
		if (!g_str_has_suffix(name, ".journal") && !g_str_has_suffix(name, ".history"))
			continue;
		char *file = g_build_filename(path, name, NULL);
		lstat(file, &status);
		Entry entry = {file, status.st_mtime, (size_t)MAX(status.st_size, SMALLEST_FILE)};
		g_array_append_val(entries, entry);
	}
	g_array_sort(entries, compare_newest_first);
	size_t total = 0;
	for (guint i = 0; i < entries->len; i++) {
		Entry *entry = &g_array_index(entries, Entry, i);
		total += entry->size;
		if (total > SIZE_LIMIT)
			unlink(entry->path);
		g_free(entry->path);
	}
}

void cache_free(Cache *cache)
{
	if (cache->history)
		evict(cache->folder);
	g_clear_pointer(&cache->journal, records_close);
	g_clear_pointer(&cache->history, records_close);
	g_free(cache->folder);
	g_free(cache->command_key);
	g_free(cache);
}
