#include <stdio.h>

__attribute__((noinline)) long step(long x)
{
	return x % 2 ? 3 * x + 1 : x / 2;
}

__attribute__((noinline)) long walk(long x)
{
	long steps = 0;
	for (; x != 1; x = step(x))
		steps++;
	return steps;
}

int main(void)
{
	long sum = 0;
	for (long i = 1; i < 2000; i++)
		sum += walk(i);
	printf("%ld\n", sum);
	return 0;
}
