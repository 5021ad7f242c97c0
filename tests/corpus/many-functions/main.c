#include <signal.h>
#include <stdio.h>

extern long (*const functions[])(long);

static void ignore(int number)
{
	(void)number;
}

int main(void)
{
	unsigned long sum = 0;
	signal(SIGTRAP, ignore);
	for (long round = 0; round < 100; round++)
		for (int i = 0; functions[i]; i++)
			sum = sum * 3 + functions[i](round);
	printf("%lu\n", sum);
	return 0;
}
