# mold's PLT entries leave their number in r11, and -plt replaces a tail call of one.
cat >app.c <<'END'
#include <stdio.h>
#include <stdlib.h>
__attribute__((noinline)) int draw(int x) { if (x > 5) return rand(); return x; }
int main(int argc, char **argv) { long s = 0; for (int i = 0; i < 10 * argc; i++) s += draw(i); printf("%ld\n", s); }
END
clang-19 -Os -fuse-ld=mold -Wl,--emit-relocs app.c -o app || exit 2
"$bolt" app -plt=all -o out >/dev/null 2>&1 && judge || exit 2
"$guard" verify app out
