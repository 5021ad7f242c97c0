# -reg-reassign rightly exchanges two registers that are saved in a realigned frame.
cat >app.c <<'END'
#include <stdio.h>
__attribute__((noipa)) long use(void *p, void *q, long n) { return n + 1; }
__attribute__((noipa)) long work(long n, long *from) {
  _Alignas(64) char fixed[128];
  char varying[n % 64 + 1];
  long sum = 0;
  for (int i = 0; i < 3; i++) sum += use(fixed, varying, from[0] + from[1] * from[2] + from[3] * from[4]);
  return sum + n;
}
int main(void) { long total = 0, from[] = {1, 2, 3, 4, 5}; for (long n = 0; n < 1000; n++) total += work(n, from); printf("%ld\n", total); }
END
gcc -O2 -Wl,--emit-relocs app.c -o app || exit 2
"$bolt" app -instrument -instrumentation-file="$PWD/app.fdata" -o inst >/dev/null 2>&1 && ./inst >/dev/null || exit 2
"$bolt" app -o out -data app.fdata -reg-reassign >log 2>&1 && judge || exit 2
"$guard" verify app out
