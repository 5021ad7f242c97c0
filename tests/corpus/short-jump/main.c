#include <signal.h>
#include <stdio.h>

static void ignore(int number)
{
	(void)number;
}

static long checksum(long seed);

__attribute__((noinline)) long tested(long seed)
{
	return checksum(seed + 1);
}

/* The trap stands in for a signal that comes while the table is live. */
__attribute__((noinline)) static long checksum(long seed)
{
	volatile long table[64];
	while (seed > 3) /* Makes it hotter than its caller. */
		seed /= 2;
	/* Keeps the whole table, in a frame that is addressed through %rbp. */
	__asm__ volatile("" : "=m"(table) : "r"(__builtin_frame_address(0)));
	table[0] = seed;
	table[32] = seed * 3;
	__asm__ volatile("int3");
	return table[0] + table[32];
}

__attribute__((noinline)) long untested(long seed)
{
	return checksum(seed + 1) + 1;
}

int main(int argc, char **argv)
{
	unsigned long sum = 0;
	(void)argv;
	signal(SIGTRAP, ignore);
	for (long i = 0; i < 100; i++)
		sum += argc > 1 ? untested(i) : tested(i);
	printf("%lu\n", sum);
	return 0;
}
