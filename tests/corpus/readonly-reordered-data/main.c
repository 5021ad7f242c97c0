#include <stdio.h>

long spare[8] = {1};
long total = 5;

__attribute__((noipa)) void add(long n)
{
	total += n;
}

int main(void)
{
	for (long i = 0; i < 1000; i++)
		add(i);
	printf("%ld %ld\n", total, spare[0]);
	return 0;
}
