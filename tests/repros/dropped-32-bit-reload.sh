# -frame-opt drops a 32-bit reload that cleared a register's upper half.
cat >app.c <<'END'
#include <stdio.h>
unsigned long low_half(unsigned long x) { unsigned y = x; return y; }
int main(void) { printf("%lx\n", low_half(0x1122334455667788)); }
END
gcc -O0 -Wl,--emit-relocs app.c -o app || exit 2
"$bolt" app -instrument -instrumentation-file="$PWD/app.fdata" -o inst >/dev/null 2>&1 && ./inst >/dev/null || exit 2
drop_in -data app.fdata -frame-opt=all
judge
