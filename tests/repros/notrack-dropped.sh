# BOLT drops the notrack prefix of a jump table's jump. The kernel does not enforce IBT, so the code is read.
cat >app.c <<'END'
volatile int v;
int main(int argc, char **argv) { switch (argc) { case 1: return 0; case 2: v++; break; case 3: v *= 3; break; case 4: v -= 7; break; case 5: v ^= 9; break; case 6: v <<= 1; } return v; }
END
gcc -O2 -fcf-protection -Wl,--emit-relocs,-z,ibt app.c -o app || exit 2
jump() { objdump -d --no-show-raw-insn --disassemble=main "$1" | grep 'jmp  *\*'; }
jump app | grep notrack || exit 2
drop_in
[ -f out ] && readelf -n out | grep -q IBT || exit 0
jump out
"$guard" verify app out | tail -1
jump out | grep -q notrack
