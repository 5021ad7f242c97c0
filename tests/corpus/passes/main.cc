// Gives each of BOLT's rarer passes something to do.
#include <cstdio>
#include <cstring>

#define APART __attribute__((noinline))

struct Shape {
	virtual long area(long side) const = 0;
};
struct Square : Shape {
	APART long area(long side) const override { return side * side; }
};
struct Strip : Shape {
	APART long area(long side) const override { return side * 3; }
};

extern "C" {
extern const int weights[];
long total;

APART long measure(const Shape *shape, long side) { return shape->area(side) + 1; }

APART long weigh(int x) { return x == weights[1] ? weights[2] : x + weights[0]; }

APART long choose(unsigned x, long y)
{
	switch (x % 7) {
	case 0: return y + 1;
	case 1: return y * 3;
	case 2: total++; return 2;
	case 3: return y - 9;
	case 4: total += y; return 7;
	case 5: return y ^ 77;
	default: return 0;
	}
}

APART long copy(char *to, const char *from, unsigned size) { return *(char *)memcpy(to, from, size) + size; }

APART long spill(long x)
{
	volatile long kept = x;
	return kept + 1;
}

long larger(long a, long b), sign_of(long x), scaled(long x), through_class(const Shape *shape, long side);
}

__asm__(R"(
	.section .rodata
	.globl weights
	.type weights, @object
weights: .long 3, 5, 8
	.size weights, 12
	.text
	.globl larger, sign_of, scaled, through_class
	.type through_class, @function
through_class: push %rbx
	mov (%rdi), %rax
	mov (%rax), %rax
	call *%rax
	pop %rbx
	ret
	.size through_class, . - through_class
	.type larger, @function
larger:	mov %rdi, %rax
	cmp %rsi, %rdi
	jge 1f
	mov %rsi, %rax
1:	ret
	.size larger, . - larger
	.type sign_of, @function
sign_of: cmp $9, %rdi
	je 1f
	jl 2f
	mov $1, %eax
	ret
1:	xor %eax, %eax
	ret
2:	mov $-1, %rax
	ret
	.size sign_of, . - sign_of
	.type scaled, @function
scaled:	mov %rdi, %rax
	test $3, %dil
	jz 2f
	mov $5, %rcx
	jmp 1f
2:	mov $9, %rcx
	add %rdi, %rax
1:	add %rcx, %rax
	mov $0, %rcx
	ret
.size scaled, . - scaled
)");

int main()
{
	Square square;
	Strip strip;
	char text[16] = "some text", other[16];
	for (int i = 0; i < 1000; i++)
		total += measure(i % 50 ? (Shape *)&square : &strip, i) + weigh(i % 9) + choose(i, total & 255) +
			 copy(other, text + i % 4, 1 + i % 8) + spill(i) + larger(i % 13, 6) + sign_of(i) + scaled(i) + through_class(i % 50 ? (Shape *)&square : &strip, i);
	printf("%ld\n", total);
}
