#include <stdio.h>

extern const unsigned char *const first_key __asm__("__start_keys");

__attribute__((noinline)) long traced(long x)
{
	__asm__ volatile("add $1, %0; 1: .byte 0x0f, 0x1f, 0x44, 0, 0\n"
			 ".pushsection keys, \"aw\"; .quad 1b; .popsection"
			 : "+r"(x));
	return x * 3;
}

int main(void)
{
	printf("%ld %s\n", traced(4), first_key[1] == 0x1f ? "room to patch" : "no room");
	return 0;
}
