# BOLT 22 can start the runtime of -instrument from .init_array, whose relocation then loses its symbol.
cat >app.c <<'END'
int ready;
__attribute__((constructor(101))) void prepare(void) { ready = 42; }
END
echo 'int printf(const char *, ...); extern int ready; int main(void) { printf("%d\n", ready); }' >main.c
gcc -O2 -fPIC -shared -Wl,--emit-relocs app.c -o app || exit 2
"$bolt" app -o libout.so -instrument -instrumentation-file="$PWD/app.fdata" -runtime-lib-init-hook=init_array >log 2>&1 &&
  gcc main.c ./libout.so -o main && [ "$(./main)" = 42 ] && [ -s app.fdata ] || exit 2
"$guard" verify app libout.so
