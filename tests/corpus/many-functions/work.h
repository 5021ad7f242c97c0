#define SMALL(name, n)                                                                             \
	long name(long x)                                                                          \
	{                                                                                          \
		return x * (2 * (n) + 3) + (n);                                                    \
	}

/* The trap stands in for a signal that comes while the table is live. */
#define BIG_FRAME(name, n)                                                                         \
	long name(long x)                                                                          \
	{                                                                                          \
		volatile long table[64];                                                           \
		long sum = (n);                                                                    \
		_Pragma("unroll") for (int i = 0; i < 64; i++) table[i] = x + i;                   \
		__asm__ volatile("int3");                                                          \
		_Pragma("unroll") for (int i = 0; i < 64; i++) sum ^= table[i * 7 % 64] + i;       \
		return sum;                                                                        \
	}
