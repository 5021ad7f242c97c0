# The large code model finds the GOT by a label and a distance, which BOLT rightly updates.
cat >app.c <<'END'
#include <stdio.h>
int total;
__attribute__((noinline)) int add(int x) { return total += x; }
int main(int argc, char **argv) { printf("%d\n", add(argc)); }
END
gcc -O2 -fPIC -mcmodel=large -Wl,--emit-relocs app.c -o app || exit 2
"$bolt" app -o out >log 2>&1 && judge || exit 2
"$guard" verify app out
