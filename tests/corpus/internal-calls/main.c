#include <stdio.h>

long expand(long x);

int main(void)
{
	printf("%ld\n", expand(2));
	return 0;
}
