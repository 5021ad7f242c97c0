# Three-way splitting crashes on two calls to a label of the same function.
fails_on=(19)
flags=(-reorder-blocks=ext-tsp -reorder-functions=cdsort -split-functions -split-strategy=cdsplit)
compile() { clang-19 -O2 -fno-pie -no-pie -Wl,--emit-relocs main.c expand.s -o app; }
