# A stack machine for the demo. As in CPython, its small helpers lie in another unit, and it tells
# types apart by the addresses of identical functions.
flags=(-update-debug-sections -inline-all -icf=1 -reorder-blocks=ext-tsp -reorder-functions=cdsort -split-functions)
compile() { clang-19 -O2 -g -fno-pie -no-pie -Wl,--emit-relocs main.c values.c -o app; }
