#include <stdio.h>

extern "C" __attribute__((noinline)) void refuse(int count)
{
	if (count)
		throw count;
}

int main(int argc, char **)
{
	try {
		refuse(argc);
	} catch (int count) {
		printf("caught %d\n", count);
	}
}
