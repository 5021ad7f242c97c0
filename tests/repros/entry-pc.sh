# BOLT 22 moves the ranges of an inlined routine and leaves its DW_AT_entry_pc in the old code (llvm
# #218361). As in the input, the entry must lie in the function that holds the routine, at the same
# instruction.
cat >app.c <<'END'
volatile int sink;
static inline int scale(int x) { sink = 0x1111; if (x > 9) sink = x; return x * sink; }
__attribute__((noipa)) int outer(int x) { sink = 7; return scale(x) + 1; }
int main(int argc, char **argv) { return outer(argc) != 0x1112; }
END
gcc -O2 -gdwarf-4 -Wl,--emit-relocs app.c -o app || exit 2
entries() {
  llvm-dwarfdump-19 --debug-info "$1" | sed -n 's/.*DW_AT_entry_pc.*(\(0x[0-9a-f]*\)).*/\1/p' |
    while read -r at; do gdb -q -batch -ex "x/i $at" "$1" | sed -E 's/^ *0x[0-9a-f]+ *//; s/\+[0-9]+>/>/; s/,.*//'; done | xargs
}
entries app | grep -q '<outer>' || exit 2
drop_in -update-debug-sections
judge || exit 1
[ "$(entries out)" = "$(entries app)" ] || { echo "WRONG: DW_AT_entry_pc names [$(entries app)] in the input, and [$(entries out)] in the output"; exit 1; }
