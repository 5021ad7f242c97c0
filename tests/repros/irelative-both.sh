# GNU ld puts IRELATIVE relocations in two tables, and BOLT overflows one with them (llvm #63069).
cat >app.c <<'END'
#include <stdio.h>
__attribute__((noipa)) int hot(int x) { return x * 3; }
static int plain(int x) { return hot(x) + 1; }
static void *choose(void) { return plain; }
static int called(int) __attribute__((ifunc("choose")));
static int stored(int) __attribute__((ifunc("choose")));
int (*volatile current)(int) = stored;
int main(int argc, char **argv) { printf("%d %d\n", called(argc), current(2)); }
END
gcc -O2 -fPIE -pie -Wl,--emit-relocs,-z,now app.c -o app || exit 2
[ "$(readelf -rW app | awk '/^Relocation section/ { table = $3 } /IRELATIVE/ { print table }' | sort -u | wc -l)" = 2 ] || exit 2
printf '#!/bin/sh\ncase " $* " in *" -o"[\\ =]*) echo >>"%s/runs" ;; esac\nexec "%s" "$@"\n' "$PWD" "$bolt" >counted && chmod +x counted
bolt=$PWD/counted drop_in --guard-jobs=1
judge || exit 1
[ "$(nm app | grep ' hot$')" != "$(nm out | grep ' hot$')" ] || { echo "WRONG: hot was not moved, after $(wc -l <runs) runs of BOLT"; exit 1; }
[ "$(wc -l <runs)" -le 8 ] || { echo "WRONG: it took $(wc -l <runs) runs of BOLT"; exit 1; }
