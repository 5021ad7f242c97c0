# A function has lost its symbol. BOLT finds it by its FDE, and moves it.
cat >app.c <<'END'
#include <stdio.h>
static __attribute__((noipa)) int hidden(int x) { return x * 3; }
int (*volatile pointer)(int) = hidden;
int main(int argc, char **argv) { printf("%d\n", hidden(argc) + pointer(argc)); }
END
gcc -O2 -Wl,--emit-relocs app.c -o app && objcopy --strip-symbol=hidden app || exit 2
"$bolt" app -o out >log 2>&1 && judge || exit 2
"$guard" verify app out
