#include <dlfcn.h>
#include <stdio.h>

static volatile long counts[512];

/* Scans the program's zero-initialized data, as a garbage collector in a library does for roots. */
__attribute__((noinline)) long roots(long wanted)
{
	char *start = dlsym(RTLD_DEFAULT, "__bss_start"), *end = dlsym(RTLD_DEFAULT, "_end");
	long found = 0;
	for (const volatile long *word = (long *)(((long)start + 7) & -8);
	     (char *)(word + 1) <= end; word++)
		found += *word == wanted;
	return found;
}

int main(void)
{
	for (int i = 0; i < 512; i += 2)
		counts[i] = 0x5eed5eed5eed;
	printf("%ld roots\n", roots(0x5eed5eed5eed));
	return 0;
}
