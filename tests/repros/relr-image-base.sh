# BOLT 22 takes a packed relocation's address for its offset in the file (llvm PR #213000).
cat >app.c <<'END'
#include <stdio.h>
__attribute__((noinline)) int hot(int x) { return x * 3; }
struct { int (*volatile current)(int); volatile unsigned char zeros[1 << 17]; } state = {hot};
int main(int argc, char **argv) {
  int sum = 0;
  for (int i = 0; i < sizeof state.zeros; i++) sum += state.zeros[i];
  printf("%d %d %d\n", state.current(argc), state.current == hot, sum);
}
END
clang-19 -O2 -fPIE -pie -fuse-ld=lld-19 -Wl,--emit-relocs,-z,pack-relative-relocs,--image-base=0x10000 app.c -o app && ./app >/dev/null || exit 2
printf '#!/bin/sh\ncase " $* " in *" -o"[\\ =]*) echo >>"%s/runs" ;; esac\nexec "%s" "$@"\n' "$PWD" "$bolt" >counted && chmod +x counted
bolt=$PWD/counted drop_in --guard-jobs=1
judge || exit 1
[ "$(nm app | grep ' hot$')" != "$(nm out | grep ' hot$')" ] || { echo "WRONG: hot was not moved, after $(wc -l <runs) runs of BOLT"; exit 1; }
[ "$(wc -l <runs)" -le 8 ] || { echo "WRONG: it took $(wc -l <runs) runs of BOLT"; exit 1; }
