# Without relocations, -icf leaves both twins where they are, and sends calls to one of them.
cat >app.c <<'END'
#include <stdio.h>
__attribute__((noipa)) int one(int x) { return x < 2 ? 1 : x * one(x - 1) + 1; }
__attribute__((noipa)) int other(int x) { return x < 2 ? 1 : x * other(x - 1) + 1; }
int main(int c, char **v) { printf("%d %d\n", one(c + 2), other(c + 3)); }
END
gcc -O1 app.c -o app || exit 2
"$bolt" app -o out -icf=1 >log 2>&1 && judge && nm out | grep -q '\.icf\.0' || exit 2
"$guard" verify app out
