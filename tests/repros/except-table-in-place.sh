# Under -strict, BOLT 22 writes the new exception tables over the old, which is right.
cat >app.cc <<'END'
#include <cstdio>
__attribute__((noinline)) void thrower(int n) { if (n) throw n; }
int main(int argc, char **) { try { thrower(argc); } catch (int n) { printf("caught %d\n", n); } }
END
g++ -O2 -Wl,--emit-relocs app.cc -o app || exit 2
"$bolt" app -o out -strict >log 2>&1 && grep -q "gcc_except_table in-place" log && judge || exit 2
"$guard" verify app out
