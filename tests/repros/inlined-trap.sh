# A signal handler throws from a load. Once that is inlined, no call leads to the landing pad.
cat >app.cc <<'END'
#include <csignal>
#include <cstdio>
#define APART __attribute__((noipa))
APART int load(int *place) { return *place; }
APART int guarded(int *place) { try { return load(place) + 1; } catch (...) { return 7; } }
#if SHOWN_BY == 1
static void on_fault(int) { throw 7; }
#else
APART void fail() { throw 7; }
static void on_fault(int) { fail(); }
#endif
#if SHOWN_BY == 2
APART int unused(int *place) { try { return *place; } catch (...) { return 0; } }
#endif
int main(int argc, char **)
{
	signal(SIGSEGV, on_fault);
	long sum = 0;
	for (int i = 0; i < 1000; i++) sum += guarded(&i);
	printf("%ld\n", argc > 1 ? sum : sum + guarded(nullptr));
}
END
for shown_by in 1 2; do
  g++ -O2 -fnon-call-exceptions -DSHOWN_BY=$shown_by -Wl,--emit-relocs app.cc -o app || exit 2
  "$bolt" app -instrument -instrumentation-file="$PWD/app.fdata" -o inst >/dev/null 2>&1 && ./inst training >/dev/null || exit 2
  "$bolt" app -data app.fdata -inline-all -o out >/dev/null 2>&1 && ! judge >/dev/null || exit 2
  drop_in -data app.fdata -inline-all
  judge || exit 1
done

# Where no trap throws, the pad is dead code, even beside a jump to an unknown place.
cat >app.cc <<'END'
#define APART __attribute__((noipa))
APART int load(int *place) { return *place; }
APART int twice(int x) { return 2 * x; }
struct Guard { APART ~Guard() {} };
APART int guarded(int *place, int (*next)(int)) { int x; { Guard guard; x = load(place); } return next(x); }
APART int handled(int *place, int (*next)(int)) { int x; try { x = load(place); } catch (...) { return 1; } return next(x); }
int main(int argc, char **) { return guarded(&argc, twice) - handled(&argc, twice); }
END
g++ -O2 -fno-reorder-blocks-and-partition -Wl,--emit-relocs app.cc -o app || exit 2
"$bolt" app -inline-all -o out >/dev/null 2>&1 || exit 2
"$guard" verify app out
