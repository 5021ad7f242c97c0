# RISC-V writes a distance as two relocations, and BOLT rightly updates it.
cat >app.c <<'END'
#include <stdio.h>
int next(int x) { return x + 1; }
extern const int distance;
__asm__(".section .rodata\n.balign 4\ndistance: .word next - distance\n.text");
int main(int argc, char **argv) { printf("%d\n", ((int (*)(int))((char *)&distance + distance))(argc)); }
END
riscv64-linux-gnu-gcc -O2 -Wl,--emit-relocs app.c -o app || exit 2
"$bolt" app -o out >log 2>&1 && judge qemu-riscv64 -L /usr/riscv64-linux-gnu || exit 2
"$guard" verify app out
