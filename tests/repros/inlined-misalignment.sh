# Forced inlining misaligns the stack for a callee that reaches an aligned local through a pointer.
cat >app.c <<'END'
#include <stdio.h>
#define APART __attribute__((noipa))
typedef float Vector __attribute__((vector_size(16)));
APART void fill(Vector *v, float x) { *v = (Vector){x, x, x, x}; }
APART int first(int x) { Vector v; fill(&v, x); return ((volatile float *)&v)[0]; }
APART int small(int x) { return first(x) + x; }
int main(int argc, char **argv) { long s = 0; for (int i = 0; i < 1000 * argc; i++) s += small(i); printf("%ld\n", s); }
END
gcc -O2 -fno-asynchronous-unwind-tables -Wl,--emit-relocs app.c -o app || exit 2
"$bolt" app -instrument -instrumentation-file="$PWD/app.fdata" -o inst >/dev/null 2>&1 && ./inst >/dev/null || exit 2
drop_in -data app.fdata -force-inline=small
judge
