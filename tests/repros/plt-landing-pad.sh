# On AArch64, BOLT 19's -plt=all forgets a call's landing pad (llvm PR #124192).
bolt=/usr/lib/llvm-19/bin/llvm-bolt
cat >app.cc <<'END'
#include <cstdio>
extern "C" __attribute__((noipa)) int hot(int n) {
  try { if (n == 500) throw n; } catch (int) { return 1000; }
  return n & 1;
}
int main() { int sum = 0; for (int i = 0; i < 1000; i++) sum += hot(i); printf("%d\n", sum); }
END
aarch64-linux-gnu-g++ -O2 -Wl,--emit-relocs,-z,now app.cc -o app || exit 2
echo '1 main 0 1 hot 0 0 1000' >app.fdata
like plt-landing-pads -plt=all
bolt=${BOLT:-$bolt}
printf '#!/bin/sh\ncase " $* " in *" -o"[\\ =]*) echo >>"%s/runs" ;; esac\nexec "%s" "$@"\n' "$PWD" "$bolt" >counted && chmod +x counted
bolt=$PWD/counted drop_in --guard-jobs=1 -data=app.fdata -reorder-blocks=ext-tsp -plt=all
judge qemu-aarch64 -L /usr/aarch64-linux-gnu || exit 1
[ "$(nm app | grep ' hot$')" != "$(nm out | grep ' hot$')" ] || { echo "WRONG: hot was not moved, after $(wc -l <runs) runs of BOLT"; exit 1; }
[ "$(wc -l <runs)" -le 8 ] || { echo "WRONG: it took $(wc -l <runs) runs of BOLT"; exit 1; }
