extern volatile long rare, common;

#define LEAF(name, n)                                                                              \
	long name(long x)                                                                          \
	{                                                                                          \
		return x * (2 * (n) + 3) + (n);                                                    \
	}

#define CALLER(name, leaf)                                                                         \
	long leaf(long x);                                                                         \
	long name(long x)                                                                          \
	{                                                                                          \
		return leaf(x) ^ x;                                                                \
	}

/* The hint is wrong, so the compiler puts the hot block out of line and BOLT brings it back. */
#define INNOCENT(name, n)                                                                          \
	long name(long x)                                                                          \
	{                                                                                          \
		_Pragma("nounroll") for (long i = 0; i < 16; i++)                                  \
		{                                                                                  \
			if (__builtin_expect(i == 7, 1))                                           \
				rare = x + (n);                                                    \
			else                                                                       \
				x += common + i;                                                   \
		}                                                                                  \
		return x;                                                                          \
	}
