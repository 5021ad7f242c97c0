# A skipped AArch64 function keeps the old address of a function that moved, while data gets the new
# one, so two pointers to one function differ. No report is known.
fails_on=(19 16 15)
flags=(-skip-funcs=main -reorder-blocks=ext-tsp -reorder-functions=cdsort -dyno-stats)
compile() { aarch64-linux-gnu-gcc -O2 -Wl,--emit-relocs main.c -o app; }
run() { qemu-aarch64 -L /usr/aarch64-linux-gnu "$1"; }
# The x86-64 packages cannot instrument AArch64 code, so the profile is written out.
profile() { printf '0 [unknown] 0 1 %s 0 0 1\n' main twice >app.fdata; }
