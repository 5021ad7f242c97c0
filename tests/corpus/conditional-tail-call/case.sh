# -frame-opt moves the saves of two registers, and restores them before each exit but the
# conditional tail call that -indirect-call-promotion makes. CPython's PyNumber_Multiply has this.
fails_on=(22 19 16 15)
flags=(-reorder-blocks=ext-tsp -indirect-call-promotion=all -frame-opt=hot -dyno-stats)
compile() { clang-19 -O2 -fno-pie -no-pie -Wl,--emit-relocs main.c dispatch.s -o app; }
run() { timeout 3 "$1"; } # The broken program may never end.
