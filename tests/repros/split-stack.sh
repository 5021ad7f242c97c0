# __morestack goes on past the `ret` that follows its call, at a jump that BOLT takes for dead code.
cat >app.c <<'END'
#include <stdio.h>
__attribute__((noipa)) int deep(int n) { volatile char room[1000]; room[0] = 1; return n ? deep(n - 1) + room[0] : 0; }
__attribute__((noipa)) int twice(int n) { return 2 * n; }
int main(int argc, char **argv) { printf("%d\n", twice(deep(5000 * argc))); }
END
gcc -O2 -fsplit-stack -Wl,--emit-relocs app.c -o app || exit 2
"$bolt" app -o out >/dev/null 2>&1 && ! judge >/dev/null 2>&1 || exit 2
drop_in
judge
