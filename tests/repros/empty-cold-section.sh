# Under cdsplit BOLT can give .text.cold the size 0. The code is loaded all the same.
cat >app.c <<'END'
#include <stdio.h>
volatile char sink;
int main(int argc, char **argv) {
  __asm__ volatile(".rept " PADDING "; cld; .endr");
  if (argc > 1) { sink = 1; puts("cold"); }
  return sink;
}
END
for padding in {0..63}; do
  gcc -O2 -DPADDING="\"$padding\"" -Wl,--emit-relocs app.c -o app || exit 2
  "$bolt" app -instrument -instrumentation-file="$PWD/app.fdata" -o inst >/dev/null 2>&1 && ./inst || exit 2
  "$bolt" app -o out -data app.fdata -reorder-blocks=ext-tsp -reorder-functions=cdsort -split-functions \
    -split-strategy=cdsplit >log 2>&1 || exit 2
  size -A out 2>/dev/null | grep -Eq '^\.text\.cold +0 ' && break
  [ "$padding" != 63 ] || exit 2
done
judge && [ "$(./out cold)" = cold ] || exit 2
"$guard" verify app out
