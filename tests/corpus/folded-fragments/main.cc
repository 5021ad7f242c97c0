#include <cstdio>
#include <stdexcept>

#define SEPARATE extern "C" __attribute__((noipa))

static long released;

SEPARATE void release() { released++; }

struct Guard {
	~Guard() { release(); }
};

SEPARATE long fill(long *words, long n)
{
	if (n % 100 == 99)
		throw std::range_error("too large");
	return words[0] = n;
}

SEPARATE long with_small_frame(long n)
{
	long words[4];
	Guard guard;
	return fill(words, n) + 1;
}

SEPARATE long with_large_frame(long n)
{
	long words[40];
	Guard guard;
	return fill(words, n) + 2;
}

int main()
{
	long sum = 0;
	for (long n = 0; n < 1000; n++) {
		try {
			sum += n / 100 % 2 ? with_small_frame(n) : with_large_frame(n);
		} catch (const std::range_error &) {
			sum--;
		}
	}
	std::printf("%ld %ld\n", sum, released);
}
