/* Runs a Mach-O program that imports nothing and has no zero-filled data: FILE ADDRESS-OF-MAIN. */
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

int main(int count, char **words)
{
	int fd = count == 3 ? open(words[1], O_RDONLY) : -1;
	if (fd < 0 || mmap((void *)0x100000000, (size_t)lseek(fd, 0, SEEK_END),
			   PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_FIXED_NOREPLACE,
			   fd, 0) == MAP_FAILED)
		return 2;
	int (*entry)(void) = (int (*)(void))(uintptr_t)strtoull(words[2], NULL, 16);
	return printf("%d\n", entry()) < 0;
}
