# GNU ld lists the PLT's relocation for an indirect function last, whatever its slot. BOLT sorts them
# by slot, and the stubs still know them by their old numbers.
fails_on=(22 19 16 15)
flags=(-reorder-blocks=ext-tsp -reorder-functions=cdsort -dyno-stats)
compile() { gcc -O2 -fno-builtin -fPIE -pie -Wl,--emit-relocs,-z,lazy main.c -o app; }
profile() { printf '0 [unknown] 0 1 main 0 0 1\n' >app.fdata; }
