# Lua as a position-independent executable: computed gotos and longjmp. Needs liblua5.4-dev.
# The flags are those of rustc's own build.
flags=(-reorder-blocks=ext-tsp -reorder-functions=cdsort -split-functions -split-strategy=cdsplit
  -split-all-cold -jump-tables=move -icf=all -update-debug-sections -dyno-stats)
compile() { gcc -O2 -pie -fPIE -I/usr/include/lua5.4 -Wl,--emit-relocs main.c -l:liblua5.4.a -lm -o app; }
