#include <execinfo.h>
#include <stdio.h>

int blocks(int count);

int depth(void)
{
	void *frames[16];
	return backtrace(frames, 16);
}

int main(void)
{
	printf("%d\n", blocks(1));
	return 0;
}
