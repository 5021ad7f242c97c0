#include "bolt/program.h"

#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/stat.h>

#include "analysis/elf/file.h"
#include "support/error.h"
#include "support/files.h"
#include "support/text.h"

#define SELF "/proc/self/exe"

static bool is_program(const char *path)
{
	return g_file_test(path, G_FILE_TEST_IS_REGULAR) &&
	       g_file_test(path, G_FILE_TEST_IS_EXECUTABLE);
}

static bool is_copy_of_us(const char *path)
{
	/* A root folder may have no /proc. */
	const char *own = g_file_test(SELF, G_FILE_TEST_EXISTS)
				  ? SELF
				  : GSIZE_TO_POINTER(getauxval(AT_EXECFN));
	struct stat ours, theirs;
	if (stat(own, &ours) || stat(path, &theirs) || ours.st_size != theirs.st_size)
		return false;
	g_autoptr(GString) self = file_read(own, (size_t)ours.st_size, NULL);
	g_autoptr(GString) other = file_read(path, (size_t)ours.st_size, NULL);
	return self && other && g_string_equal(self, other);
}

static bool is_boltguard(const char *path)
{
	g_autofree char *real = file_real_path(path);
	return real && (g_str_has_suffix(real, "/boltguard") || is_copy_of_us(real));
}

static Program *program_new(const char *name, const char *path)
{
	Program *program = g_new0(Program, 1);
	program->name = g_strdup(name);
	program->path = g_strdup(path);
	program->real_path = file_real_path(path);
	if (!program->real_path)
		program->real_path = g_strdup(path);
	program->is_script = elf_is_not_elf(path);
	g_autofree char *major =
		text_capture(program->real_path, "/llvm-?(?:bolt-)?(\\d\\d)(?:/bin/[^/]+)?$");
	program->major = major ? (unsigned)strtoul(major, NULL, 10) : 0;
	return program;
}

void program_free(Program *program)
{
	g_free(program->name);
	g_free(program->path);
	g_free(program->real_path);
	g_free(program->version);
	g_free(program);
}

static char **path_folders(void)
{
	const char *path = g_getenv("PATH");
	return g_strsplit(path ? path : "/usr/local/bin:/usr/bin:/bin", ":", -1);
}

/* The first match on PATH that is not boltguard. A name with a slash is its own only match. */
static char *search_path(const char *name)
{
	if (strchr(name, '/'))
		return is_program(name) && !is_boltguard(name) ? g_strdup(name) : NULL;
	g_auto(GStrv) folders = path_folders();
	for (char **folder = folders; *folder; folder++) {
		g_autofree char *path = g_build_filename(**folder ? *folder : ".", name, NULL);
		if (is_program(path) && !is_boltguard(path))
			return g_steal_pointer(&path);
	}
	return NULL;
}

Program *program_find(const char *name, GError **error)
{
	g_autofree char *path = search_path(name);
	if (path)
		return program_new(name, path);
	if (strchr(name, '/') && is_boltguard(name))
		fail(error, "%s is boltguard itself", name);
	else
		fail(error, "%s is not %s", name,
		     strchr(name, '/') ? "an executable file" : "on PATH");
	return NULL;
}

static int compare_majors(gconstpointer left, gconstpointer right)
{
	return (int)(*(Program *const *)left)->major - (int)(*(Program *const *)right)->major;
}

GPtrArray *program_installed_bolts(void)
{
	GPtrArray *bolts = g_ptr_array_new_with_free_func((GDestroyNotify)program_free);
	g_autoptr(Strings) seen = strings_new();
	g_auto(GStrv) folders = path_folders();
	for (char **folder = folders; *folder; folder++) {
		g_autoptr(GDir) listing = g_dir_open(*folder, 0, NULL);
		for (const char *name; listing && (name = g_dir_read_name(listing));) {
			g_autofree char *major = text_capture(name, "^llvm-bolt-(\\d{1,3})$");
			Program *bolt = major && !strings_contain(seen, name)
						? program_find(name, NULL)
						: NULL;
			if (!bolt)
				continue;
			strings_add(seen, name);
			bolt->major = (unsigned)strtoul(major, NULL, 10);
			g_ptr_array_add(bolts, bolt);
		}
	}
	g_ptr_array_sort(bolts, compare_majors);
	return bolts;
}

/* Beside any of the links that lead to us: a package's own links lead to the one in its place. */
static Program *find_beside(const char *own_name, const char *tool)
{
	g_autofree char *link =
		strchr(own_name, '/') ? g_strdup(own_name) : g_find_program_in_path(own_name);
	Program *bolt = NULL;
	for (int i = 0; link && !bolt && i < LINK_LIMIT; i++) {
		g_autofree char *folder = g_path_get_dirname(link);
		g_autofree char *real = g_strdup_printf("%s/%s.real", folder, tool);
		bolt = program_find(real, NULL);

		g_autofree char *followed = link;
		link = file_link_target(followed);
	}
	return bolt;
}

Program *program_find_bolt(const char *chosen, const char *own_name, GError **error)
{
	static const char advice[] = "name the real one with --guard-bolt=PATH or BOLTGUARD_BOLT";
	if (g_getenv(NESTED_VARIABLE)) {
		fail(error, "the llvm-bolt that boltguard ran leads back to boltguard; %s", advice);
		return NULL;
	}
	if (chosen) {
		g_autoptr(GError) reason = NULL;
		Program *bolt = program_find(chosen, &reason);
		if (!bolt)
			fail(error, "cannot run BOLT: %s; %s", reason->message, advice);
		return bolt;
	}
	Program *bolt = find_beside(own_name, "llvm-bolt");
	if (!bolt)
		bolt = program_find("llvm-bolt", NULL);
	if (bolt)
		return bolt;
	g_autoptr(GPtrArray) installed = program_installed_bolts();
	if (installed->len)
		return g_ptr_array_steal_index(installed, installed->len - 1);
	fail(error,
	     "no llvm-bolt on PATH; install BOLT (Debian: bolt-19 and libbolt-19-dev), or %s",
	     advice);
	return NULL;
}

static Program *find_with_bolt(const char *tool, const char *chosen, const char *own_name)
{
	g_autoptr(Program) bolt = program_find_bolt(chosen, own_name, NULL);
	if (!bolt)
		return NULL;
	g_autofree char *folder = g_path_get_dirname(bolt->real_path);
	g_autofree char *path = g_build_filename(folder, tool, NULL);
	return program_find(path, NULL);
}

Program *program_find_companion(const char *tool, const char *chosen, const char *own_name,
				GError **error)
{
	if (g_getenv(NESTED_VARIABLE)) {
		fail(error, "the %s that boltguard ran leads back to boltguard", tool);
		return NULL;
	}
	g_autofree char *name = g_path_get_basename(own_name);
	Program *program = find_beside(own_name, tool);
	if (!program && chosen)
		program = find_with_bolt(tool, chosen, own_name);
	if (!program)
		program = program_find(name, NULL);
	if (!program && !chosen)
		program = find_with_bolt(tool, NULL, own_name);
	if (!program)
		fail(error, "no %s on PATH or beside llvm-bolt; name that BOLT with BOLTGUARD_BOLT",
		     tool);
	return program;
}

const char *program_name_for(const Program *program, const Arguments *arguments)
{
	bool needs_runtime =
		arguments_enable(arguments, "instrument") || arguments_enable(arguments, "hugify");
	return needs_runtime ? program->real_path : program->name;
}

bool program_is_other_mode(const char *name)
{
	g_autofree char *base = g_path_get_basename(name);
	return g_str_has_prefix(base, "perf2bolt") || g_str_has_prefix(base, "llvm-boltdiff");
}

void program_ask_version(Program *program, Supervisor *supervisor)
{
	enum { PATIENCE_SECONDS = 5, MOST_BYTES = 4096 };
	if (program->version)
		return;
	ChildExit exit = {0};
	char *argv[] = {program->name, "--version", NULL};
	g_auto(GStrv) environment = g_environ_setenv(g_get_environ(), NESTED_VARIABLE, "1", TRUE);
	ChildSpec spec = {.program = program->real_path,
			  .argv = argv,
			  .environment = environment,
			  .timeout = PATIENCE_SECONDS};
	g_autoptr(GString) output = supervisor_run(supervisor, &spec, MOST_BYTES, &exit, NULL);
	if (output)
		program->version = text_capture(output->str, "(?:version|LLD) (\\d+\\.[\\w.]+)");
	if (program->version)
		program->major = (unsigned)strtoul(program->version, NULL, 10);
}
