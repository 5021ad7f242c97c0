#include <stdio.h>
#include <stdlib.h>

/* labs is both called and has its address loaded from the GOT, so mold gives it a .plt.got stub. */
long (*volatile chosen)(long);

__attribute__((noinline)) long distance(long a, long b)
{
	return labs(a - b);
}

int main(void)
{
	long sum = 0;
	chosen = labs;
	for (long i = 0; i < 1000; i++)
		sum += distance(i, 500) + chosen(-i);
	printf("%ld\n", sum);
	return 0;
}
