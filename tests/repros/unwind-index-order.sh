# BOLT lists .eh_frame_hdr after .eh_frame, where libdw does not look (llvm #201701).
cat >app.c <<'END'
#include <stdio.h>
__attribute__((noipa)) int hot(int x) { return x * 3; }
int main(int argc, char **argv) { printf("%d\n", hot(argc)); }
END
gcc -O2 -Wl,--emit-relocs app.c -o app || exit 2
order() { readelf -SW "$1" | grep -oE ' \.eh_frame(_hdr)? ' | xargs; }
[ "$(order app)" = ".eh_frame_hdr .eh_frame" ] || exit 2
drop_in
judge || exit 1
[ "$(nm app | grep ' hot$')" != "$(nm out | grep ' hot$')" ] || { echo "WRONG: hot was not moved"; exit 1; }
[ "$(order out)" = "$(order app)" ] || { echo "WRONG: the section table lists $(order out)"; exit 1; }
