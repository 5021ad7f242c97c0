# Millicode returns through t0, and BOLT makes its calls link through ra (llvm PR #218408).
cat >app.c <<'END'
#include <stdio.h>
__attribute__((noipa)) int leaf(int x) { return x * 3; }
__attribute__((noipa)) int both(int x, int y) { return leaf(x) + leaf(y) + x; }
int main(int argc, char **argv) { printf("%d\n", both(argc, 5)); }
END
riscv64-linux-gnu-gcc -O2 -msave-restore -Wl,--emit-relocs,--no-relax app.c -o app || exit 2
[ "$(qemu-riscv64 -L /usr/riscv64-linux-gnu ./app)" = 19 ] || exit 2
set -o pipefail
drop_in
status=$?
[ $status != 0 ] && [ $status -le 125 ] && [ ! -e out ] && exit 0
judge qemu-riscv64 -L /usr/riscv64-linux-gnu
