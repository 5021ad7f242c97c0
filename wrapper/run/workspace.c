#include "run/workspace.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "support/error.h"
#include "support/files.h"

#define PREFIX ".boltguard-scratch-"
#define TEMPLATE PREFIX "XXXXXX"
#define SIBLING_SUFFIX ".candidate"

enum { ATTEMPTS = 100 };

/* A file rather than the folder, since NFS locks only what is open for writing. */
static int open_lock(const char *root)
{
	g_autofree char *path = g_build_filename(root, "lock", NULL);
	return open(path, O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0600);
}

static void remove_workspace(const char *root)
{
	g_autofree char *sibling = g_strconcat(root, SIBLING_SUFFIX, NULL);
	unlink(sibling);
	remove_tree(root);
}

static void sweep(const char *parent)
{
	g_autoptr(GDir) folder = g_dir_open(parent, 0, NULL);
	for (const char *name; folder && (name = g_dir_read_name(folder));) {
		if (!g_str_has_prefix(name, PREFIX) || strlen(name) != strlen(TEMPLATE))
			continue;
		struct stat status;
		g_autofree char *root = g_build_filename(parent, name, NULL);
		if (lstat(root, &status) || !S_ISDIR(status.st_mode) || status.st_uid != geteuid())
			continue;
		int lock = open_lock(root);
		if (lock >= 0 && flock(lock, LOCK_EX | LOCK_NB) == 0)
			remove_workspace(root);
		if (lock >= 0)
			close(lock);
	}
}

/* -1 when another boltguard swept the folder away before it was locked. */
static int claim(const char *root)
{
	struct stat status;
	int lock = open_lock(root);
	if (lock < 0)
		return -1;
	/* Where locks do not work, nobody can sweep either. */
	bool contested = flock(lock, LOCK_EX | LOCK_NB) && errno == EWOULDBLOCK;
	if (!contested && fstat(lock, &status) == 0 && status.st_nlink)
		return lock;
	close(lock);
	return -1;
}

Workspace *workspace_new(const char *parent, GError **error)
{
	g_autofree char *absolute = file_real_path(parent);
	if (absolute)
		sweep(absolute);
	for (int i = 0; absolute && i < ATTEMPTS; i++) {
		g_autofree char *root = g_build_filename(absolute, TEMPLATE, NULL);
		if (!g_mkdtemp(root))
			break;
		int lock = claim(root);
		if (lock >= 0)
			return g_memdup2(&(Workspace){g_steal_pointer(&root), lock, 0},
					 sizeof(Workspace));
		int reason = errno;
		rmdir(root);
		errno = reason;
	}
	fail_errno(error, "cannot write in the folder %s", absolute ? absolute : parent);
	return NULL;
}

void workspace_free(Workspace *workspace)
{
	remove_workspace(workspace->root);
	close(workspace->lock);
	rmdir(workspace->root); /* NFS keeps a deleted file, and so its folder, until it is closed.
				 */
	g_free(workspace->root);
	g_free(workspace);
}

char *workspace_folder(Workspace *workspace, GError **error)
{
	g_autofree char *path = g_strdup_printf("%s/%u", workspace->root, ++workspace->folders);
	if (mkdir(path, 0700) == 0)
		return g_steal_pointer(&path);
	fail_errno(error, "cannot create %s", path);
	return NULL;
}

char *workspace_sibling(const Workspace *workspace)
{
	return g_strconcat(workspace->root, SIBLING_SUFFIX, NULL);
}
