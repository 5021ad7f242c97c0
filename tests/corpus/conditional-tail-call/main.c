#include <stdio.h>

long dispatch(long x, long (*handler)(long));

__attribute__((noinline)) long prepare(long x)
{
	return x * 3;
}

__attribute__((noinline)) static long halve(long x)
{
	return x / 2;
}

int main(void)
{
	long sum = 0, mixed = 1, squares = 0, count = 0;
	for (long i = 0; i < 20000 && count < 20000; i++, count++) {
		long value = dispatch(i, halve);
		sum += value;
		mixed ^= value + i;
		squares += value * value;
	}
	printf("%ld %ld %ld\n", sum, mixed, squares);
	return 0;
}
