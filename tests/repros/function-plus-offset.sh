# Data holds a function's address with an offset that leads outside it, and follows the function.
cat >app.c <<'END'
#include <stdio.h>
int next(int x) { return x + 1; }
char *volatile biased = (char *)next - 1;
int main(void) { printf("%d\n", ((int (*)(int))(biased + 1))(41)); }
END
gcc -O2 -fno-pie -no-pie -Wl,--emit-relocs app.c -o app || exit 2
printf '%s\n' main next >order
"$bolt" app -o out -reorder-functions=user -function-order=order >log 2>&1 && judge || exit 2
"$guard" verify app out
