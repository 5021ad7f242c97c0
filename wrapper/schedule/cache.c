#include "schedule/cache.h"
#include "run/key.h"

#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* A new form of file takes a new folder. */
#define FORMAT_FOLDER "v1"
/* Histories keep their names from release to release. */
#define HISTORY_FORMAT "0.1.0"
/* A journal is of one release, and of one meaning of its verdicts. */
#define JOURNAL_FORMAT BOLTGUARD_VERSION " 7"

enum { SIZE_LIMIT = 64 << 20, SMALLEST_FILE = 4096 };

struct Cache {
	const Session *session;
	char *folder;
	char *command_key, *build_key;
	Records *journal, *history;
};

static char *command_key(const Session *session, const char *mode)
{
	const Settings *settings = session->settings;
	struct stat status = {0};
	g_autoptr(Strings) parts = strings_new();
	stat(session->bolt->real_path, &status);
	strings_addf(parts, "%s %s %s %jd %jd.%ld", HISTORY_FORMAT, mode, session->bolt->real_path,
		     (intmax_t)status.st_size, (intmax_t)status.st_mtim.tv_sec,
		     status.st_mtim.tv_nsec);
	strings_addf(parts, "%g %g %" PRIu64 " %s", settings->timeout, settings->test_timeout,
		     settings->memory, settings->test ? settings->test : "");

	g_autoptr(Strings) texts =
		key_argument_texts(session->command, session->command->arguments);
	strings_add_all(parts, texts);
	return key_digest(parts);
}

static char *digest_build(const Cache *cache)
{
	const Session *session = cache->session;
	const Command *command = session->command;
	g_autoptr(Strings) parts = strings_new();
	/* The version too, since a script in BOLT's place stays the same when BOLT is upgraded. */
	strings_addf(parts, JOURNAL_FORMAT " %d %d %u %s %s", session->settings->verify,
		     session->mends_outputs, session->accepted_risks, cache->command_key,
		     session->bolt->version ? session->bolt->version : "");

	for (guint i = 0; i < command->arguments->len; i++) {
		const Argument *argument = command->arguments->pdata[i];
		/* An unknown option may name an input too. */
		const char *path =
			argument->value ? argument->value : strings_at(argument->words, 1);
		if (path && path != command->profile && !(argument->traits & WRITES_FILE) &&
		    !g_str_equal(argument->name, "o"))
			key_add_content(parts, path);
	}

	/* An edited test script is another test. */
	const char *test = session->settings->test;
	g_auto(GStrv) words = g_strsplit_set(test ? test : "", " \t\n'\";|&<>()=", -1);
	for (char **word = words; *word; word++)
		if (g_strcmp0(*word, command->output) != 0)
			key_add_content(parts, *word);
	return key_digest(parts);
}

static char *choose_folder(const char *chosen)
{
	if (chosen)
		return g_str_equal(chosen, "off") ? NULL
						  : g_build_filename(chosen, FORMAT_FOLDER, NULL);

	/* With an empty HOME, GLib's answer is .cache in the working folder. */
	const char *base = g_getenv("XDG_CACHE_HOME");
	if (!(base && *base) && !g_path_is_absolute(g_get_home_dir()))
		return NULL;
	return g_build_filename(g_get_user_cache_dir(), "boltguard", FORMAT_FOLDER, NULL);
}

Cache *cache_new(const Session *session, const char *mode)
{
	char *folder = choose_folder(session->settings->cache);
	if (!folder)
		return NULL;
	Cache *cache = g_new0(Cache, 1);
	cache->session = session;
	cache->folder = folder;
	cache->command_key = command_key(session, mode);
	return cache;
}

static const char *cache_build_key(Cache *cache)
{
	if (!cache->build_key)
		cache->build_key = digest_build(cache);
	return cache->build_key;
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
		g_autoptr(Strings) parts = strings_new();
		strings_add(parts, cache_build_key(cache));
		if (cache->session->command->profile)
			key_add_content(parts, cache->session->command->profile);
		/* The first verdict is of the files as they were, and no others may inherit it. */
		if (!stamps_check_all(cache->session->stamps, NULL))
			strings_add(parts, "changed");
		g_autofree char *key = key_digest(parts);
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
	g_free(cache->build_key);
	g_free(cache);
}
