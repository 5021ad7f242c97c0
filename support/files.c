#include "support/files.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "support/error.h"
#include "support/reading.h"
#include "support/text.h"

enum { BLOCK_SIZE = 1 << 16 };

bool write_all(int fd, const void *bytes, size_t size)
{
	for (size_t done = 0; done < size;) {
		ssize_t count = write(fd, (const char *)bytes + done, size - done);
		if (count >= 0)
			done += (size_t)count;
		/* EINTR ends the write: a handler runs only once we are asked to end. */
		else if (errno != EAGAIN || poll(&(struct pollfd){fd, POLLOUT, 0}, 1, -1) < 0)
			return false;
	}
	return true;
}

static bool read_bounded(int fd, size_t limit, GString *text)
{
	struct stat status;
	char block[BLOCK_SIZE];
	ssize_t count = 0;
	bool too_large = fstat(fd, &status) == 0 && (size_t)status.st_size > limit;
	while (!too_large && (count = read(fd, block, sizeof block)) > 0) {
		g_string_append_len(text, block, count);
		too_large = text->len > limit;
	}
	if (too_large)
		errno = EFBIG;
	return !too_large && count == 0;
}

GString *file_read(const char *path, size_t limit, GError **error)
{
	g_autoptr(GString) text = g_string_new(NULL);
	const char *name = path ? path : "standard input";
	int fd = path ? reading_open(path, 0) : dup(STDIN_FILENO);
	bool whole = fd >= 0 && read_bounded(fd, limit, text);
	if (!whole && errno == EFBIG)
		fail(error, "%s is larger than the limit of %zu MiB", name, limit >> 20);
	else if (!whole)
		fail_errno(error, "cannot read %s", name);
	if (fd >= 0)
		close(fd);
	return whole ? g_steal_pointer(&text) : NULL;
}

GString *file_read_text(const char *path, size_t limit, GError **error)
{
	GString *text = file_read(path, limit, error);
	if (text)
		text_decode(text);
	return text;
}

char *file_text(const char *folder, const char *name)
{
	g_autofree char *path = g_build_filename(folder, name, NULL);
	GString *text = file_read(path, G_MAXINT32, NULL);
	return text ? g_string_free(text, FALSE) : g_strdup("");
}

static bool write_in_place(int fd, const char *path, const char *text, GError **error)
{
	bool written = (fd >= 0 && write_all(fd, text, strlen(text))) ||
		       fail_errno(error, "cannot write %s", path);
	if (fd >= 0)
		close(fd);
	return written;
}

bool file_write(const char *path, const char *text, GError **error)
{
	if (g_str_equal(path, "-") || file_is_same(path, "/proc/self/fd/1"))
		return write_in_place(dup(STDOUT_FILENO), "standard output", text, error);
	if (file_is_same(path, "/proc/self/fd/2"))
		return write_in_place(dup(STDERR_FILENO), "standard error", text, error);
	if (g_file_test(path, G_FILE_TEST_EXISTS) &&
	    (!g_file_test(path, G_FILE_TEST_IS_REGULAR) || file_is_mount(path)))
		return write_in_place(open(path, O_WRONLY | O_TRUNC | O_CLOEXEC), path, text,
				      error);

	g_autofree char *target = file_follow_links(path);
	g_autoptr(GError) failure = NULL;
	if (g_file_set_contents_full(target, text, -1, G_FILE_SET_CONTENTS_CONSISTENT, 0666,
				     &failure))
		return true;
	return fail(error, "cannot write %s: %s", path,
		    strrchr(failure->message, ':') ? strrchr(failure->message, ':') + 2
						   : failure->message);
}

static bool copy_bytes(int from, int to)
{
	char block[BLOCK_SIZE];
	ssize_t count;
	while ((count = read(from, block, sizeof block)) > 0)
		if (!write_all(to, block, (size_t)count))
			return false;
	return count == 0;
}

bool file_copy(const char *from, const char *to, GError **error)
{
	struct stat status;
	bool creating = !g_file_test(to, G_FILE_TEST_EXISTS);
	int source = open(from, O_RDONLY | O_CLOEXEC);
	if (source < 0)
		return fail_errno(error, "cannot read %s", from);
	int copy = open(to, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
	bool copied = copy >= 0 && fstat(source, &status) == 0 && copy_bytes(source, copy) &&
		      (!creating || fchmod(copy, status.st_mode & 0777) == 0);
	if (copy >= 0)
		copied &= close(copy) == 0;
	if (!copied)
		fail_errno(error, "cannot write %s", to);
	close(source);
	return copied;
}

bool file_overwrite(const char *from, const char *to, GError **error)
{
	struct stat status;
	int source = open(from, O_RDONLY | O_CLOEXEC);
	if (source < 0)
		return fail_errno(error, "cannot read %s", from);
	int target = open(to, O_WRONLY | O_CLOEXEC);

	/* The room is taken first, so that a full disk leaves the file as it was. */
	bool written = target >= 0 && fstat(source, &status) == 0 &&
		       (fallocate(target, FALLOC_FL_KEEP_SIZE, 0, status.st_size) == 0 ||
			(errno != ENOSPC && errno != EDQUOT)) &&
		       ftruncate(target, status.st_size) == 0 && copy_bytes(source, target);
	if (written) /* Only its owner may, and BOLT does not insist either. */
		fchmod(target, status.st_mode & 0777);
	if (target >= 0)
		written &= close(target) == 0;
	if (!written)
		fail_errno(error, "cannot write %s", to);
	close(source);
	return written;
}

bool file_is_mount(const char *path)
{
	struct statx status;
	return statx(AT_FDCWD, path, 0, 0, &status) == 0 &&
	       (status.stx_attributes & STATX_ATTR_MOUNT_ROOT);
}

bool file_is_descriptor(const char *path)
{
	return g_str_has_prefix(path, "/dev/std") || g_str_has_prefix(path, "/dev/fd/") ||
	       g_str_has_prefix(path, "/proc/self/fd/");
}

bool file_can_be_written(const char *path)
{
	if (g_file_test(path, G_FILE_TEST_EXISTS))
		return !g_file_test(path, G_FILE_TEST_IS_DIR) && access(path, W_OK) == 0;
	g_autofree char *target = file_follow_links(path);
	g_autofree char *folder = g_path_get_dirname(target);
	return g_file_test(folder, G_FILE_TEST_IS_DIR) && access(folder, W_OK | X_OK) == 0;
}

double file_megabytes(const char *path)
{
	struct stat status;
	return path && stat(path, &status) == 0 ? (double)status.st_size / 1e6 : 0;
}

bool file_is_same(const char *a, const char *b)
{
	struct stat first, second;
	return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
	       first.st_ino == second.st_ino;
}

char *file_link_target(const char *path)
{
	g_autofree char *target = g_file_read_link(path, NULL);
	if (!target || g_path_is_absolute(target))
		return g_steal_pointer(&target);
	g_autofree char *folder = g_path_get_dirname(path);
	return g_build_filename(folder, target, NULL);
}

char *file_follow_links(const char *path)
{
	char *current = g_strdup(path), *target = NULL;
	for (int i = 0; i < LINK_LIMIT && (target = file_link_target(current)); i++) {
		g_free(current);
		current = target;
	}
	return current;
}

char *file_real_path(const char *path)
{
	return realpath(path, NULL);
}

void remove_tree(const char *path)
{
	struct stat status;
	if (lstat(path, &status) == 0 && S_ISDIR(status.st_mode)) {
		chmod(path, 0700); /* A test may leave a read-only folder in its TMPDIR. */
		g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
		for (const char *name; folder && (name = g_dir_read_name(folder));) {
			g_autofree char *entry = g_build_filename(path, name, NULL);
			remove_tree(entry);
		}
	}
	remove(path);
}
