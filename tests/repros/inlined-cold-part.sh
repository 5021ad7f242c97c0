# Inlining turns the jumps to two .cold parts into calls, and exceptions from them go astray.
cat >app.cc <<'END'
#include <cstdio>
#define APART __attribute__((noipa))
#define CHECKED(name, step) APART long name(long x) { asm volatile("" ::: "rbx"); if (x > 5000) fail(x); return x + step; }
extern "C" {
APART __attribute__((cold, noreturn)) void fail(long x) { throw x; }
CHECKED(first, 1)
static CHECKED(second, 2)
// Hotter than its callees, so that BOLT inlines into it first.
APART long both(long x, long y) { return x % 2 ? first(x) * 3 + second(y) : 0; }
}
int main(int argc, char **)
{
	long sum = 0;
	for (long i = 0; i < 1000 * argc; i++) sum += both(i, i);
	if (argc > 1) return 0;
	try { sum += both(1, 9000); } catch (long caught) { sum += caught; }
	try { sum += both(8001, 1); } catch (long caught) { sum += caught; }
	printf("%ld\n", sum);
}
END
g++ -O2 -fno-shrink-wrap -Wl,--emit-relocs app.cc -o app || exit 2
"$bolt" app -instrument -instrumentation-file="$PWD/app.fdata" -o inst >/dev/null 2>&1 && ./inst training || exit 2
"$bolt" app -data app.fdata -inline-all -o out >/dev/null 2>&1 && ! judge >/dev/null || exit 2
like inlined-cold-part -inline-all

# One repair names both, beside the user's own list.
drop_in -data app.fdata -inline-all -skip-inline=fail
judge && grep -q 'add -skip-inline=\(first,second/1\|second/1,first\)' log || exit 1
bolt=/usr/lib/llvm-19/bin/llvm-bolt
drop_in -data app.fdata -inline-all
judge
