# A literal pool lies just past its function's size. BOLT moves it with its dynamic relocation, which is right.
cat >get.s <<'END'
 .text
 .globl get
 .type get,%function
get: ldr x0,=next
 ret
 .size get,.-get
 .ltorg
END
cat >app.c <<'END'
#include <stdio.h>
int (*get(void))(int);
int next(int x) { return x + 1; }
int main(void) { printf("%d %d\n", get()(41), get() == next); }
END
aarch64-linux-gnu-gcc -O2 -pie -Wl,--emit-relocs,-z,notext app.c get.s -o app || exit 2
"$bolt" app -o out >log 2>&1 && judge qemu-aarch64 -L /usr/aarch64-linux-gnu || exit 2
"$guard" verify app out
