# BOLT 19 takes function pointers after a jump table for its entries (llvm PR #155291).
bolt=${BOLT:-/usr/lib/llvm-19/bin/llvm-bolt}
cat >app.c <<'END'
#include <stdio.h>
#define APART __attribute__((noipa))
volatile int sink;
APART int pick(int x) {
  switch (x) {
  case 0: return sink + 3;
  case 1: return sink * 5;
  case 2: return sink ^ 9;
  case 3: return sink - 7;
  case 4: return sink << 2;
  case 5: return sink | 64;
  }
  return -1;
}
APART int after(int x) { return x + 40; }
int (*const steps[])(int) = {after, pick};
int main(int argc, char **argv) { printf("%d %d\n", steps[argc - 1](2), steps[argc](2)); }
END
gcc -O1 -fno-toplevel-reorder -fno-pie -no-pie -Wl,--emit-relocs app.c -o app || exit 2
printf "%s\n" after main pick >order
drop_in -reorder-functions=user -function-order=order
judge
