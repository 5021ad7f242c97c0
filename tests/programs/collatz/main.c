#include <stdio.h>

#include "values.h"

static long (*volatile sizes[])(const long *) = {list_size, tuple_size};

static long steps_from(long start)
{
	long steps = 0;
	for (long value = box(start); unbox(value) != 1; steps++) {
		long number = unbox(value), odd = is_odd(value);
		value = box((number >> 1) + odd * (number + 1));
	}
	return steps;
}

int main(void)
{
	long steps = 0, lists = 0;
	for (long start = 1; start <= 100000; start++) {
		long (*size)(const long *) = sizes[start % 2];
		steps += steps_from(size(&start));
		lists += size == list_size;
	}
	printf("%ld steps, %ld lists\n", steps, lists);
	return 0;
}
