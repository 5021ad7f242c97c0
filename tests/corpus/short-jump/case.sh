# As red-zone, but `tested` reaches the miscompiled function by a two-byte jump. If `tested` stays
# in place, BOLT cannot redirect that jump, and it patches no old entry of a small function.
# So skipping `tested` passes the check on the old copy, while `./app x` runs the bad one.
fails_on=(19 22 16 15)
flags=(-update-debug-sections -reorder-blocks=ext-tsp -reorder-functions=cdsort -split-functions
  -frame-opt=hot -dyno-stats)
compile() { clang-19 -O2 -g -fno-pie -no-pie -Wl,--emit-relocs main.c -o app; }
