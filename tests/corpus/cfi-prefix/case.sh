# Under -fsanitize=kcfi, a caller reads a hash of the callee's type from the bytes before its entry.
# BOLT moves a function without them.
fails_on=(22 19 16 15)
flags=(-reorder-blocks=ext-tsp -reorder-functions=cdsort -dyno-stats)
compile() { clang-19 -O2 -fsanitize=kcfi -fuse-ld=lld -Wl,--emit-relocs main.c -o app; }
profile() { printf '0 [unknown] 0 1 %s 0 0 1\n' main square >app.fdata; }
