# Under -msave-restore the calls of millicode are mended, so every function is optimized and proved.
cat >app.c <<'END'
#include <stdio.h>
__attribute__((noipa)) int leaf(int x) { return x * 3; }
__attribute__((noipa)) int both(int x, int y) { return leaf(x) + leaf(y) + x; }
int main(int argc, char **argv) { printf("%d\n", both(argc, 5)); }
END
for relax in --relax --no-relax; do
  riscv64-linux-gnu-gcc -Os -msave-restore -Wl,--emit-relocs,$relax app.c -o app || exit 2
  drop_in
  judge qemu-riscv64 -L /usr/riscv64-linux-gnu && grep millicode log && ! grep skip log || exit 1
done
