# BOLT leaves R_X86_64_GOTOFF64 at a function's old copy and updates the data, so two pointers differ.
cat >app.c <<'END'
#include <stdio.h>
__attribute__((noinline)) int handler(int x) { return x * 3; }
int (*volatile current)(int) = handler;
int main(void) { puts(current == handler ? "same" : "different"); }
END
clang-19 -O2 -mcmodel=large -fuse-ld=lld -Wl,--emit-relocs app.c -o app || exit 2
drop_in
judge
