#include <stdio.h>

long count;
int is_threaded = 1;

__attribute__((noinline)) void bump(void)
{
	__asm__ volatile("cmpl $0, is_threaded(%%rip); je 1f; lock; 1: incq count(%%rip)" ::
				 : "memory", "cc");
}

int main(void)
{
	for (int i = 0; i < 9; i++)
		bump();
	printf("%ld\n", count);
	return 0;
}
