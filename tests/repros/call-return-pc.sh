# When a call is a function's last instruction, BOLT 22 leaves its DW_AT_call_return_pc in the old code
# (llvm #209837), so gdb finds no call site and loses the callee's arguments. A backtrace must show the
# values that it shows for the input.
cat >app.c <<'END'
#include <stdlib.h>
__attribute__((noipa)) void stop(int unused) { exit(0); }
__attribute__((noipa, noreturn)) void fail(int code) { stop(0); abort(); }
int main(void) { fail(42); }
END
gcc -O2 -gdwarf-5 -fno-reorder-blocks-and-partition -Wl,--emit-relocs app.c -o app || exit 2
code() { timeout 60 gdb -q -batch -ex 'b stop' -ex run -ex bt "$1" 2>&1 | sed -n 's/.* in fail (\([^)]*\)).*/\1/p'; }
code app | grep -q '=42$' || exit 2
drop_in -update-debug-sections
judge || exit 1
[ "$(code out)" = "$(code app)" ] || { echo "WRONG: gdb shows $(code app) for the input, and $(code out) for the output"; exit 1; }
