# With no local symbols, functions that are only called are paired by their FDEs, split, and proved.
cat >app.c <<'END'
#include <stdio.h>
#define STEP(name, n) static __attribute__((noipa)) int name(int x) { if (x == 99999) printf("%d %d\n", x, n); return x * n + puts(#name); }
STEP(first, 3) STEP(second, 5) STEP(third, 7)
static __attribute__((noipa)) int both(int x) { return first(x) + second(x + 1); }
int main(int argc, char **argv) { printf("%d\n", both(argc) + third(argc)); }
END
gcc -O2 -fno-reorder-blocks-and-partition -Wl,--emit-relocs app.c -o app && objcopy -N first -N second -N third -N both app || exit 2
"$bolt" app -instrument -instrumentation-file="$PWD/app.fdata" -o counting >/dev/null && ./counting >/dev/null || exit 2
"$bolt" app -o out -data=app.fdata -lite=0 -reorder-blocks=ext-tsp -reorder-functions=random -split-functions -split-all-cold >log 2>&1 && judge || exit 2
"$guard" verify app out | grep '^1[2-9] functions rewritten: .* 0 unproved, 0 refuted; 0 errors'
