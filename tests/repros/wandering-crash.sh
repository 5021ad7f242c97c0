# On AArch64, BOLT 19's -frame-opt=all and -reg-reassign crash in another place each time. Dropping them cures it.
bolt=/usr/lib/llvm-19/bin/llvm-bolt
{
  for n in $(seq 30); do echo "__attribute__((noipa)) int f$n(int x) { return x > $n ? f$n(x - 1) * 3 + f$n(x - 2) : x; }"; done
  echo 'int main(int argc, char **argv) { return f1(argc) + f30(argc) - 2; }'
} >app.c
aarch64-linux-gnu-gcc -O2 -Wl,--emit-relocs app.c -o app || exit 2
drop_in -reorder-blocks=ext-tsp -frame-opt=all -reg-reassign
judge qemu-aarch64 -L /usr/aarch64-linux-gnu && grep 'repair:.*remove -frame-opt=all' log
