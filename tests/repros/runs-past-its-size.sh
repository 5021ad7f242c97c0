# An assembly function runs on into code that has no symbol, and BOLT moves it away from that.
cat >app.c <<'END'
#include <stdio.h>
int twice_next(int);
__asm__(".text\n.globl twice_next\n.type twice_next, %function\ntwice_next: add w0, w0, 1\n.size twice_next, . - twice_next\n"
        "lsl w0, w0, 1\nret");
int main(int argc, char **argv) { printf("%d\n", twice_next(argc)); }
END
aarch64-linux-gnu-gcc -O2 -Wl,--emit-relocs app.c -o app || exit 2
drop_in
judge qemu-aarch64 -L /usr/aarch64-linux-gnu
