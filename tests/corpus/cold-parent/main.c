#include <stdio.h>
#include <stdlib.h>

__attribute__((cold, noinline)) void complain(long x)
{
	fprintf(stderr, "negative: %ld\n", x);
}

__attribute__((noinline)) long measure(long x)
{
	if (x < 0) {
		complain(x);
		abort();
	}
	return x * 3 + 1;
}

int main(void)
{
	long sum = 0;
	for (volatile long i = 0; i < 1000; i++)
		sum += measure(i);
	printf("%ld\n", sum);
	return 0;
}
