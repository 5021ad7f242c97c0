#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static long twice(long x)
{
	return x * 2;
}

__attribute__((used)) static long (*choose(void))(long)
{
	return twice;
}

long scale(long x) __attribute__((ifunc("choose")));
long grow(long x) __attribute__((ifunc("choose")));

int main(void)
{
	printf("%ld\n", scale(strtol("21", NULL, 10)) + grow(labs(-2)));
	puts(strchr("lazy calls", ' '));
	return strlen("") != 0;
}
