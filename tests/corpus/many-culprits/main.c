#include <stdio.h>

typedef long (*slot)(long);

extern const slot functions[];
volatile long rare, common;

__attribute__((noinline)) long list_length(long x)
{
	return x * 5 - 3;
}

__attribute__((noinline)) long tuple_length(long x)
{
	return x * 5 - 3;
}

slot volatile slots[] = {list_length, tuple_length};

int main(void)
{
	unsigned long sum = 0, lists = 0;
	for (long round = 0; round < 100; round++) {
		slot length = slots[round % 2];
		sum += length(round);
		lists += length == list_length;
		for (int i = 0; functions[i]; i++)
			sum = sum * 3 + functions[i](round);
	}
	printf("%lu %lu\n", sum, lists);
	return 0;
}
