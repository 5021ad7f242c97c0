# BOLT 23 reads CREL relocations. For an older one, inspect must not promise to reorder functions.
cat >app.c <<'END'
#include <stdio.h>
__attribute__((noinline)) int next(int x) { return x + 1; }
__attribute__((noinline)) int (*get(void))(int) { __asm__(""); return next; }
int (*(*volatile getter)(void))(int) = get;
int main(void) { printf("%d\n", getter()(41)); }
END
clang-19 -O2 -fno-pie -no-pie -Wa,--crel,--allow-experimental-crel -fuse-ld=lld-19 -Wl,--emit-relocs app.c -o app || exit 2
if "$bolt" app -o out -reorder-functions=random >log 2>&1; then
  [ "$(./out)" = 42 ] || exit 2
  "$guard" verify app out
else
  grep ERROR log
  ! "$guard" inspect --guard-bolt="$bolt" app -reorder-functions=random | sed -n 1p | grep '^Yes'
fi
