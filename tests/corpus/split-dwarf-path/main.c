#include <stdio.h>

__attribute__((noinline)) static unsigned scramble(unsigned x)
{
	return x * 2654435761u >> 7;
}

int main(void)
{
	unsigned sum = 0;
	for (unsigned i = 0; i < 1000; i++)
		sum += scramble(sum + i);
	printf("%u\n", sum);
	return 0;
}
