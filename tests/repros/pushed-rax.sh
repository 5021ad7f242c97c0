# clang aligns the stack by push %rax, and -frame-opt rightly moves that.
cat >app.c <<'END'
#include <stdio.h>
#include <stdlib.h>
long last;
volatile long total, limit = 1 << 30;
__attribute__((noinline)) void fail(void) { abort(); }
__attribute__((noinline)) void add(long x, long *to) {
  if (x == 5000) fail();
  *to = x;
  if (x == 6000) fail();
  if (x < 0) total = limit;
}
int main(int argc, char **argv) { for (int i = 0; i < 1000; i++) add(i, &last); add(-argc, &last); printf("%ld\n", total); }
END
clang-19 -O2 -mllvm -enable-shrink-wrap=false -Wl,--emit-relocs app.c -o app || exit 2
"$bolt" app -instrument -instrumentation-file="$PWD/app.fdata" -o inst >/dev/null 2>&1 && ./inst >/dev/null || exit 2
"$bolt" app -o out -data app.fdata -frame-opt=hot >log 2>&1 && judge || exit 2
"$guard" verify app out
