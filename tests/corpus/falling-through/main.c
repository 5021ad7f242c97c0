#include <stdio.h>

long twice_checked(long x, long limit);

long refuse(void)
{
	return -1;
}

int main(void)
{
	printf("%ld %ld\n", twice_checked(2, 10), twice_checked(20, 10));
	return 0;
}
