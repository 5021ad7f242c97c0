#include <stdint.h>
#include <stdio.h>

extern const char start[] __asm__("__start_handlers"), stop[] __asm__("__stop_handlers");

__attribute__((noinline, section("handlers"))) long trusted(long x)
{
	return x * 2;
}

long (*volatile handler)(long) = trusted;

int main(void)
{
	uintptr_t address = (uintptr_t)handler;
	int is_inside = address >= (uintptr_t)start && address < (uintptr_t)stop;
	printf("%ld %s\n", handler(21), is_inside ? "inside" : "outside");
	return 0;
}
