#include <stdio.h>

long twice(long x)
{
	return x * 2;
}

long square(long x)
{
	return x * x;
}

long negate(long x)
{
	return -x;
}

long (*volatile handlers[])(long) = {twice, square, negate};

int main(void)
{
	for (int i = 0; i < 3; i++)
		printf("%ld\n", handlers[i](7));
	return 0;
}
