# A program may replace a library's weak hook and not its alias, so BOLT must not call one for the other.
cat >app.c <<'END'
int default_policy(void) { return 1; }
int policy(void) __attribute__((weak, alias("default_policy")));
int ask(void) { return policy() * 10 + default_policy(); }
END
echo 'int printf(const char *, ...), ask(void); int policy(void) { return 2; }
int main(void) { printf("%d\n", ask()); }' >main.c
aarch64-linux-gnu-gcc -O2 -fPIC -shared -Wl,--emit-relocs,-soname,libapp.so app.c -o app &&
  cp app libapp.so && aarch64-linux-gnu-gcc main.c libapp.so -o main || exit 2
printf '#!/bin/sh\ncp "$1" libapp.so && exec qemu-aarch64 -L /usr/aarch64-linux-gnu -E LD_LIBRARY_PATH=. ./main\n' >with
drop_in
judge sh with
