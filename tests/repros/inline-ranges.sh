# BOLT 22 maps the bounds of an inlined routine by their old distance from the block's start. -plt=all
# lengthens the calls before it, so the bounds slip (llvm PR #207291). Each store must still belong to
# the routine that it belonged to in the input.
cat >app.c <<'END'
#include <unistd.h>
volatile int sink;
#define FOUR getpid(), getpid(), getpid(), getpid()
static inline void inner(void) { sink = 0x2222; sink = 0x3333; }
int main(void) {
  FOUR, FOUR, FOUR;
  sink = 0x1111;
  inner();
  sink = 0x4444;
}
END
clang-19 -O2 -gdwarf-4 -Wl,--emit-relocs,-z,now app.c -o app || exit 2
owners() {
  gdb -q -batch -ex 'disassemble main' "$1" | awk '/movl +\$0x(1111|2222|3333|4444),/ { print $1 }' |
    while read -r at; do llvm-symbolizer-19 -e "$1" "$at" | sed -n 1p; done | xargs
}
[ "$(owners app)" = "main inner inner main" ] || exit 2
drop_in -update-debug-sections -plt=all
judge || exit 1
[ "$(owners out)" = "$(owners app)" ] || { echo "WRONG: the stores belong to $(owners app) in the input, and to $(owners out) in the output"; exit 1; }
