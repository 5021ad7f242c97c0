#include <stdio.h>

long north = 3, south = 5, east = 7, west = 11;

/* Several loads from the GOT at once: the scheduler parts each AUIPC from its LD. */
__attribute__((noinline)) long survey(long x)
{
	return (north + x) * south + (east ^ x) * west;
}

int main(void)
{
	long sum = 0;
	for (long i = 0; i < 1000; i++)
		sum += survey(i);
	printf("%ld\n", sum);
	return 0;
}
