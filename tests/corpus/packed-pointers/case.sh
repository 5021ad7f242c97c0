# A pointer that a packed relative relocation (RELR) covers keeps the old address of a function that
# moved, while code takes the new one, so two pointers to one function differ.
fails_on=(22 19)
flags=(-reorder-blocks=ext-tsp -reorder-functions=cdsort -dyno-stats)
compile() { gcc -O2 -fPIE -pie -Wl,--emit-relocs,-z,pack-relative-relocs main.c -o app; }
profile() { printf '0 [unknown] 0 1 %s 0 0 1\n' main twice >app.fdata; }
