#include <stdio.h>

static void *buffer[5];

__attribute__((noinline)) void give_up(int x)
{
	if (x)
		__builtin_longjmp(buffer, 1);
}

__attribute__((noinline)) int attempt(int x)
{
	if (__builtin_setjmp(buffer)) {
		puts("gave up");
		return -1;
	}
	give_up(x);
	return 7;
}

int main(void)
{
	printf("%d %d\n", attempt(0), attempt(1));
	return 0;
}
