# GCC's work.cold is global, and BOLT splits a local work.cold off work.
cat >app.c <<'END'
#include <stdio.h>
__asm__(".globl work.cold, work");
__attribute__((cold, noipa)) void complain(int x) { printf("odd %d\n", x); }
__attribute__((noipa)) int work(int x) {
  if (x & 1) { complain(x); x *= 3; }
  if (x > 100) x += printf("large %d\n", x) * puts("very");
  return printf("%d\n", x) + x;
}
int main(int argc, char **argv) { work(argc); work(argc + 1); }
END
gcc -O2 -fuse-ld=lld -Wl,--emit-relocs app.c -o app || exit 2
"$bolt" app -instrument -instrumentation-file="$PWD/app.fdata" -o inst >/dev/null 2>&1 && ./inst >/dev/null || exit 2
"$bolt" app -o out -data app.fdata -reorder-blocks=ext-tsp -split-functions -split-strategy=cdsplit >log 2>&1 && judge || exit 2
"$guard" verify app out
