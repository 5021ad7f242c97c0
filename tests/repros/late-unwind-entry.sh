# On AArch64, GCC starts a function's unwind entry after its patchable no-ops. BOLT then finds none, and writes none.
cat >app.cc <<'END'
#include <cstdio>
__attribute__((noipa)) void thrower(int n) { if (n) throw n; }
__attribute__((noipa)) int middle(int n) { thrower(n); return puts("no"); }
int main(int argc, char **) { try { middle(argc); } catch (int) { puts("caught"); } }
END
for link in -Wl,--emit-relocs -pie; do
  aarch64-linux-gnu-g++ -O2 -fpatchable-function-entry=4 $link app.cc -o app || exit 2
  drop_in
  judge qemu-aarch64 -L /usr/aarch64-linux-gnu || exit 1
done
