/* Prints a digest of what each function in a table does, or the signal that ends it. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

typedef long Subject(long, int, unsigned char, long *, double);
extern Subject *const subjects[];

/* In call.S. It sets every other register first, and mixes the saved ones into the result. */
long call_subject(long a, long b, long c, long *p, Subject *subject, double d);

long cells[16];
static uint64_t digest;

static void note(long value)
{
	digest = (digest ^ digest >> 29) * 0x9e3779b97f4a7c15U + (uint64_t)value;
}

long outside(long a, long b)
{
	note(a);
	note(b);
	note((long)((uintptr_t)__builtin_frame_address(0) % 16));
	return (long)(digest >> 20);
}

__attribute__((noreturn)) void fail(void)
{
	_exit(1);
}

static void try_subject(Subject *subject)
{
	enum { INPUTS = 48 };
	static long buffer[8];
	uint64_t seed = 1;
	setitimer(ITIMER_VIRTUAL, &(struct itimerval){.it_value.tv_usec = 200000}, NULL);
	for (int input = 0; input < INPUTS; input++) {
		long values[3];
		for (int i = 0; i < 3; i++) {
			seed = seed * 6364136223846793005U + 1442695040888963407U;
			values[i] = (long)seed >> (input % 3 ? 56 : 8);
		}
		/* The convention leaves the upper half of an int undefined. */
		note(call_subject(values[0], (long)((uint32_t)values[1] | seed << 32),
				  values[2] & 255, buffer + 2, subject, input * 0.37));
		for (int i = 0; i < 16; i++)
			note(cells[i] + 3 * buffer[i % 8]);
	}
}

/* The arguments are the indexes to try. */
int main(int count, char **arguments)
{
	for (int i = 1; i < count; i++) {
		int status = 0;
		pid_t child = fork();
		if (!child) {
			try_subject(subjects[strtol(arguments[i], NULL, 10)]);
			dprintf(STDOUT_FILENO, "%s %llx\n", arguments[i],
				(unsigned long long)digest);
			_exit(0);
		}
		if (child < 0 || waitpid(child, &status, 0) < 0)
			return 1;
		if (status)
			dprintf(STDOUT_FILENO, "%s status-%d\n", arguments[i], status);
	}
	return 0;
}
