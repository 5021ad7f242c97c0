# GCC leaves half an address in a register across a TLS descriptor's call, which keeps it.
cat >app.c <<'END'
static int twice(int x) { return x * 2; }
static int next(int x) { return x + 1; }
__thread int (*callback)(int);
int (*other)(int) = twice;
void set(void) { callback = next; }
END
echo 'int printf(const char *, ...); extern __thread int (*callback)(int); void set(void);
int main(void) { set(); printf("%d\n", callback(41)); }' >main.c
aarch64-linux-gnu-gcc -O2 -fPIC -shared -Wl,--emit-relocs app.c -o app && "$bolt" app -o libout.so >/dev/null 2>&1 &&
  aarch64-linux-gnu-gcc main.c ./libout.so -o main || exit 2
[ "$(qemu-aarch64 -L /usr/aarch64-linux-gnu ./main)" = 42 ] || exit 2
"$guard" verify app libout.so | grep -v packaging
exit "${PIPESTATUS[0]}"
