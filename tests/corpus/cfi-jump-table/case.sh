# Under clang's control-flow integrity, a pointer is valid if it lies in a table of jumps. BOLT takes
# the entries for functions, and moves them apart.
fails_on=(22 19 16 15)
flags=(-reorder-blocks=ext-tsp -reorder-functions=cdsort -dyno-stats)
compile() {
  clang-19 -O2 -flto -fvisibility=hidden -fsanitize=cfi-icall -fno-sanitize-ignorelist -fuse-ld=lld \
    -Wl,--emit-relocs main.c -o app
}
profile() { printf '0 [unknown] 0 1 %s 0 0 1\n' main/1 twice/1 >app.fdata; }
