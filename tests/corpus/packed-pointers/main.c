#include <stdio.h>

__attribute__((noinline)) long twice(long x)
{
	return x * 2;
}

long (*volatile handler)(long) = twice;

int main(void)
{
	printf("%ld %s\n", handler(21), handler == twice ? "same" : "different");
	return 0;
}
