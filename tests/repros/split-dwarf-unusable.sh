# On GCC's split DWARF 5, BOLT 22 leaves indexes that point past .debug_addr, so gdb can read nothing of
# the unit. No .dwo file is checked, and the output ships, under strict too. It must be as usable as
# the input, or be refused for its debug info.
cat >app.c <<'END'
struct point { int x, y; } origin = {1, 2};
__attribute__((noinline)) int shift(struct point *p, int n) { return p->x + n; }
int main(int argc, char **argv) { return shift(&origin, argc) - 2; }
END
gcc -O2 -gdwarf-5 -gsplit-dwarf -c app.c && gcc -Wl,--emit-relocs app.o -o app || exit 2
show() { gdb -q -batch -ex 'p origin' -ex 'whatis shift' "$1" 2>&1; }
want=$(show app) && [[ $want == *'x = 1, y = 2'* ]] || exit 2
drop_in -update-debug-sections
[ -f out ] || { grep -q '^boltguard: .*debug' log; exit; }
got=$(show out)
[ "$want" = "$got" ] || { echo "WRONG: gdb says of the output:" $got; exit 1; }
