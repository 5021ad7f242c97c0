# Data holds a 16-bit distance to a function, which no check can follow, so that function stays.
cat >app.c <<'END'
#include <stdio.h>
__attribute__((noipa)) int next(int x) { return x + 1; }
extern const short distance;
__asm__(".section .rodata\ndistance: .short next - .\n.short 0, 0, 0\n.text");
int main(int argc, char **argv) { printf("%d\n", (char *)&distance + distance == (char *)next); }
END
gcc -O2 -Wl,--emit-relocs app.c -o app || exit 2
drop_in
judge
