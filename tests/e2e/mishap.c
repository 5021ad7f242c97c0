/*
 * Preloaded into boltguard, it makes one step of its processes go wrong. MISHAP_COUNTER names a
 * file of eight bytes that counts the steps, and MISHAP_STEP says which one. MISHAP is one of:
 *
 *   fork   the new process is killed at once
 *   die    a child of ours is killed as it opens a file
 *   write  a child of ours is killed as it writes into a file
 *   open   the file cannot be opened
 */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

static long *counter, step;
static const char *mishap = "";
static pid_t first_process;

__attribute__((constructor)) static void start(void)
{
	const char *path = getenv("MISHAP_COUNTER"), *which = getenv("MISHAP_STEP");
	if (!path || !which || !getenv("MISHAP"))
		abort();
	int fd = (int)syscall(SYS_openat, AT_FDCWD, path, O_RDWR);
	counter = mmap(NULL, sizeof *counter, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	close(fd);
	step = strtol(which, NULL, 10);
	mishap = getenv("MISHAP");
	first_process = getpid();
	unsetenv("LD_PRELOAD");
}

static bool strikes(const char *kind)
{
	return strcmp(mishap, kind) == 0 &&
	       __atomic_add_fetch(counter, 1, __ATOMIC_SEQ_CST) == step;
}

/* What the kernel shows is read on a timer, so those openings count only when asked for. */
static bool is_refused(const char *path)
{
	bool is_kernels =
		(!strncmp(path, "/proc", 5) && !strstr(path, "/fd/")) || !strncmp(path, "/sys", 4);
	if (is_kernels && !getenv("MISHAP_EVERYWHERE"))
		return false;
	if (getpid() != first_process && strikes("die"))
		raise(SIGKILL);
	if (!strikes("open"))
		return false;
	errno = EMFILE;
	return true;
}

pid_t fork(void)
{
	bool is_doomed = strikes("fork");
	pid_t child = ((pid_t(*)(void))dlsym(RTLD_NEXT, "fork"))();
	if (child == 0 && is_doomed)
		raise(SIGKILL);
	return child;
}

ssize_t pwrite(int fd, const void *buf, size_t n, off_t offset)
{
	if (getpid() != first_process && strikes("write"))
		raise(SIGKILL);
	return syscall(SYS_pwrite64, fd, buf, n, offset);
}

int refusing_open(const char *path, int flags, ...)
{
	va_list rest;
	va_start(rest, flags);
	int mode = va_arg(rest, int);
	va_end(rest);
	return is_refused(path) ? -1 : (int)syscall(SYS_openat, AT_FDCWD, path, flags, mode);
}

FILE *refusing_fopen(const char *path, const char *mode)
{
	FILE *(*real)(const char *, const char *) = dlsym(RTLD_NEXT, "fopen");
	return is_refused(path) ? NULL : real(path, mode);
}

void *opendir(const char *path)
{
	void *(*real)(const char *) = dlsym(RTLD_NEXT, "opendir");
	return is_refused(path) ? NULL : real(path);
}

__asm__(".globl open, open64, __open_2, __open64_2, fopen, fopen64\n"
	"open = refusing_open; open64 = refusing_open\n"
	"__open_2 = refusing_open; __open64_2 = refusing_open\n"
	"fopen = refusing_fopen; fopen64 = refusing_fopen");
