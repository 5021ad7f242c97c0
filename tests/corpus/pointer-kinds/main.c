#include <stdio.h>
#include <stdlib.h>

typedef long Handler(long x);

__attribute__((noinline)) long twice(long x)
{
	return x * 2 + 1;
}

__attribute__((noinline)) long thrice(long x)
{
	return x * 3 + 1;
}

__attribute__((noinline)) long choose(int which, long x)
{
	switch (which) {
	case 0:
		return x * 7;
	case 1:
		return twice(x) + 1;
	case 2:
		return x ^ 55;
	case 3:
		return thrice(x) - 4;
	case 4:
		return x / 9;
	case 5:
		return x << 3;
	default:
		return 0;
	}
}

Handler *volatile handlers[] = {twice, thrice};
Handler *volatile imported = labs;
long counter = 5;
long *volatile counted = &counter;
const long primes[] = {2, 3, 5, 7};

static long add_nine(long x)
{
	return x + 9;
}

__attribute__((used)) static Handler *resolve(void)
{
	return add_nine;
}

long resolved(long x) __attribute__((ifunc("resolve")));

__attribute__((constructor)) static void start(void)
{
	*counted += 1;
}

__attribute__((noinline)) long rarely(int which)
{
	return (handlers[which] == twice) + thrice(which) + 1000;
}

int main(void)
{
	long sum = 0;
	for (int i = 0; i < 1000; i++)
		sum += choose(i % 7, i) + handlers[i & 1](i) + imported(-i) + resolved(i) +
		       counter + primes[i & 3];
	printf("%ld %ld %d\n", sum, rarely(0), handlers[0] == twice);
	return 0;
}
